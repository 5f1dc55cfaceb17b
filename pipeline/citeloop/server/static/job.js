// The page's copy of one job. Only the server changes it: an action is sent, and then read back.

import { get, post } from "./api.js";
import { attempt } from "./dom.js";

const BUSY_POLL_MILLISECONDS = 700;
const IDLE_POLL_MILLISECONDS = 3000;
const CARDS_A_REPLY = 500;

/** Each standing that the server gives, the most urgent first, in its group of the filter. */
export const STANDINGS = Object.fromEntries(
  [
    ["error", "Error", "bad", "attention"],
    ["lapsed", "Lapsed", "bad", "attention"],
    ["conflict", "Conflict", "bad", "attention"],
    ["review", "Review again", "open", "attention"],
    ["to_decide", "To decide", "open", "attention"],
    ["suggested", "Suggested", "open", "attention"],
    ["partial", "Partly answered", "open", "attention"],
    ["answered", "Answered", "info", "unreviewed"],
    ["not_found", "Not found", "plain", "unreviewed"],
    ["rejected", "Rejected", "bad", "done"],
    ["reused", "From the library", "good", "done"],
    ["confirmed", "No answer, confirmed", "plain", "done"],
    ["corrected", "Corrected", "good", "done"],
    ["approved", "Approved", "good", "done"],
  ].map(([name, label, tone, group], rank) => [name, { label, tone, group, rank }]),
);

export const isDone = (card) => STANDINGS[card.standing].group === "done";
export const isBusy = ({ state }) => state === "queued" || state === "running";
export const answerOf = (card) => [card.value, card.explanation].filter(Boolean).join(". ");

export function jobState({ state, stage, done }) {
  const isReading = state === "running" && (stage === "reading" || !done);
  if (isReading) return { label: "Reading the documents", tone: "info" };
  return {
    queued: { label: "Waiting for another job", tone: "plain" },
    running: { label: "Answering", tone: "info" },
    done: { label: "Answered", tone: "good" },
    cancelled: { label: "Cancelled", tone: "plain" },
    stopped: { label: "Stopped", tone: "bad" },
  }[state];
}

export class Job {
  cards = new Map();
  /** Is given the cards that have changed. */
  onChange = () => {};
  #revision = 0;
  #syncing = Promise.resolve();

  constructor(id) {
    this.id = id;
    this.path = `jobs/${encodeURIComponent(id)}`;
  }

  get inOrder() {
    return [...this.cards.values()].sort((a, b) => a.number - b.number);
  }

  /** One at a time, so that an older reply never overwrites a newer one. */
  sync({ cardsOnly = false } = {}) {
    const fetchChanges = () => this.#fetchChanges(cardsOnly);
    return (this.#syncing = this.#syncing.then(fetchChanges, fetchChanges));
  }

  /** Keeps up with the run and with other reviewers, until the signal says to stop. */
  follow(signal) {
    const poll = async () => {
      if (signal.aborted) return;
      if (!document.hidden) await attempt(() => this.sync());
      setTimeout(poll, isBusy(this.info) ? BUSY_POLL_MILLISECONDS : IDLE_POLL_MILLISECONDS);
    };
    setTimeout(poll, BUSY_POLL_MILLISECONDS);
    // Whoever comes back from another window may have edited a document there.
    for (const event of ["focus", "reconnected"]) {
      addEventListener(event, () => attempt(() => this.act("check")), { signal });
    }
  }

  /** The cards are up to date afterwards, also if the server refused. */
  async act(path, body) {
    try {
      return await post(`${this.path}/${path}`, body);
    } finally {
      await this.sync({ cardsOnly: path.startsWith("rows/") });
    }
  }

  /** `verb` is approve, reject, undo or answer. It fails if the row is no longer as `card` has it. */
  mark(card, verb, body) {
    return this.act(`rows/${card.number}/${verb}`, { revision: card.revision, ...body });
  }

  async #fetchChanges(cardsOnly) {
    // The state is read first, so that a job that is done has all its rows.
    if (!cardsOnly) this.info = await get(this.path);
    const changed = [];
    let cards;
    do {
      cards = await get(`${this.path}/cards`, {
        after: changed.at(-1)?.revision ?? this.#revision,
      });
      changed.push(...cards);
    } while (cards.length === CARDS_A_REPLY);
    // A grid's notes say which documents cannot be read, so they change with its cells.
    if (this.info.each && (!this.outline || (changed.length && !cardsOnly))) {
      this.outline = await get(`${this.path}/grid`);
    }
    changed.forEach((card) => this.cards.set(card.number, card));
    this.#revision = changed.at(-1)?.revision ?? this.#revision;
    this.onChange(changed);
  }
}

// The screen of one job: its rows or cells beside the open card.

import { CardView } from "./card.js";
import { button, empty, fill, h } from "./dom.js";
import { editOf } from "./edits.js";
import { Filters } from "./filters.js";
import { approveListed, offerDownloads } from "./finishing.js";
import { CellGrid } from "./grid.js";
import { JobHeader } from "./header.js";
import { Job, isBusy, isDone, jobState } from "./job.js";
import { RowList } from "./list.js";
import { Marking, changeNotice } from "./marking.js";

export async function reviewScreen({ id, query, signal }) {
  const job = new Job(id);
  await job.sync();
  const screen = new ReviewScreen(job, query, signal);
  const onShown = () => {
    job.onChange = (changed) => screen.update(changed);
    job.onChange([...job.cards.values()]);
    job.follow(signal);
  };
  return { title: job.info.name, element: screen.element, keys: screen.keys, onShown };
}

class ReviewScreen {
  /** The open card, if there is one. */
  view = null;
  #listed = [];
  #pane = h("div.pane");
  #nothing = empty("No row matches", "Change the search or the filters.");

  constructor(job, query, signal) {
    const { outline } = job;
    Object.assign(this, { job, query, signal });
    const open = (number) => this.open(number);
    this.rows = outline ? new CellGrid(open, outline) : new RowList(open);
    this.marking = new Marking(job, this);
    this.filters = new Filters(query, {
      isGrid: Boolean(outline),
      onChange: () => this.#refilter(),
    });
    const approveAll = () => approveListed(job, this.#listed, this.marking);
    const download = () => offerDownloads(job, open);
    this.header = new JobHeader(job, [
      button("Approve listed", approveAll, { key: "B" }),
      button("Download", download, { key: "D" }),
    ]);
    this.element = h(
      `div.review.${outline ? "of-grid" : "of-list"}`,
      {},
      this.header.elements,
      h(
        "div.split",
        {},
        h("div.side", {}, this.filters.element, this.#nothing, this.rows.elements),
        this.#pane,
      ),
    );
    this.keys = {
      ...this.#cardKeys(),
      b: approveAll,
      d: download,
      "/": () => this.filters.search.select(),
    };
  }

  update(changed) {
    changed.forEach((card) => this.redraw(card.number));
    if (changed.length && this.job.outline) this.rows.annotate(this.job.outline);
    if (changed.length || !this.view) this.#list();
    this.header.update();
    const { number, revision } = this.view?.card ?? {};
    if (!this.view) this.#openFirst();
    else if (this.job.cards.get(number).revision !== revision && !this.marking.isBusy) {
      const show = button("Show it", () => this.open(number));
      this.view.tell("open", h("span", {}, changeNotice(this.job.cards.get(number))), show);
    }
  }

  redraw(number) {
    this.rows.update(this.job.cards.get(number), Boolean(editOf(this.job.id, number)));
  }

  open(number) {
    if (!this.job.cards.has(number) || this.signal.aborted) return;
    const { marking } = this;
    this.view = new CardView(this.job, this.job.cards.get(number), {
      approve: () => marking.approve(),
      reject: () => marking.reject(),
      undo: () => marking.undoOpenRow(),
      answer: () => marking.answerAgain(),
      open: (other) => this.open(other),
      edited: () => this.redraw(number),
    });
    const isElsewhere = document.activeElement.closest(".filters, .rows, dialog");
    fill(this.#pane, this.view.element);
    if (!isElsewhere) this.view.focus();
    this.rows.select(number);
    this.query.set("row", number);
    this.#remember();
  }

  /** Opens the next row that is not done, unless the reviewer has moved on already. */
  advance(from) {
    if (this.view.card.number !== from) return;
    const { order } = this.rows;
    const at = order.indexOf(from);
    const onward = [...order.slice(at + 1), ...order.slice(0, Math.max(at, 0))];
    this.open(onward.find((number) => !isDone(this.job.cards.get(number))) ?? from);
    this.#list();
  }

  #cardKeys() {
    const move = (down, across) => () => {
      const next = this.view && this.rows.neighbour(this.view.card.number, down, across);
      if (next && next !== this.view.card.number) this.open(next);
    };
    const choose = (pick) => () => this.view?.choose(pick(this.view.card.values));
    const named = (pattern) => choose((values) => values.find((value) => pattern.test(value)));
    const digits = [..."123456789"].map((digit, at) => [digit, choose((values) => values[at])]);
    return {
      j: move(1),
      k: move(-1),
      arrowdown: move(1),
      arrowup: move(-1),
      arrowright: move(0, 1),
      arrowleft: move(0, -1),
      a: () => this.marking.approve(),
      r: () => this.marking.reject(),
      z: () => this.marking.undoLast(),
      c: () => this.view?.focusText(),
      s: () => this.view?.evidence.search(),
      y: named(/^(yes|是)$/i),
      n: named(/^(no|否)$/i),
      ...Object.fromEntries(digits),
    };
  }

  /** The open row stays listed while it is open, even if a mark has taken it out of the filter. */
  #list({ keepsOpenRow = true } = {}) {
    const cards = this.job.inOrder;
    const open = keepsOpenRow && this.view?.card;
    this.filters.offer(cards);
    this.#listed = this.filters.apply(cards);
    this.rows.show(
      open
        ? this.filters.apply(cards.map((c) => (c.number === open.number ? open : c)))
        : this.#listed,
    );
    this.#nothing.hidden = this.rows.order.length > 0 || !cards.length;
  }

  #refilter() {
    this.#list({ keepsOpenRow: false });
    if (!this.rows.order.includes(this.view?.card.number)) this.open(this.rows.order[0]);
    this.#remember();
  }

  #openFirst() {
    const wanted = Number(this.query.get("row"));
    const first = this.rows.order.find((number) => !isDone(this.job.cards.get(number)));
    this.open(this.job.cards.has(wanted) ? wanted : (first ?? this.rows.order[0]));
    if (this.view) return;
    const { info } = this.job;
    const advice =
      isBusy(info) && "Answers appear here as they are found. The first takes longest.";
    fill(this.#pane, empty(isBusy(info) ? `${jobState(info).label}…` : "No row is open", advice));
  }

  #remember() {
    // Browsers refuse a page that rewrites its address many times a second.
    clearTimeout(this.addressTimer);
    const write = () =>
      this.signal.aborted || history.replaceState(null, "", `#/jobs/${this.job.id}?${this.query}`);
    this.addressTimer = setTimeout(write, 100);
  }
}

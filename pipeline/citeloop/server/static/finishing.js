// The two dialogs that finish a review: approving many rows at once, and downloading.

import { get, request } from "./api.js";
import {
  attempt,
  button,
  counted,
  dialog,
  fill,
  h,
  notice,
  place,
  table,
  text,
  toast,
} from "./dom.js";
import { editOf, editedRows } from "./edits.js";
import { answerOf, isDone } from "./job.js";

const OPEN_REASONS = {
  unreviewed: ["open", "not reviewed, and sent as they stand"],
  undecided: ["plain", "undecided, and left blank"],
  lapsed: ["bad", "lapsed, and left blank"],
  rejected: ["plain", "rejected, and left blank"],
  unanswered: ["plain", "without an answer"],
};

/** Lists the answers among `cards` that need no decision. They can be approved once all were in view. */
export function approveListed(job, cards, marking) {
  const ready = cards.filter(
    ({ standing, cell, number }) =>
      standing === "answered" && cell?.look !== "doubtful" && !editOf(job.id, number),
  );
  if (!ready.length)
    return toast("None of the listed rows has an answer that is ready to approve.");
  const boxes = ready.map(({ question }) =>
    h("input", { type: "checkbox", checked: true, "aria-label": question.id }),
  );
  const chosen = () => ready.filter((_, at) => boxes[at].checked);
  const line = (card, at) => [
    boxes[at],
    [
      h("span.id", {}, card.question.document ?? card.question.id),
      text("div.name", card.question.text),
    ],
    [
      text("div", answerOf(card)),
      card.existing && text("div.open.small", `Replaces, in the file: ${card.existing}`),
      card.citations.map((c) => text("div.muted.small", `“${c.quote}” — ${place(c)}`)),
    ],
  ];
  const others = cards.filter((card) => !isDone(card)).length - ready.length;
  const advice = h("span.muted.small", {}, "Scroll to the end to approve them.");
  const confirm = button(
    "",
    async () => {
      confirm.disabled = true;
      const sent = chosen();
      const onProgress = (done) => (advice.textContent = `${done} of ${sent.length}`);
      const refused = await marking.approveAll(sent, onProgress).finally(() => box.close());
      if (!refused?.length) return;
      const rows = refused.map(([card, why]) => [card.question.id, why]);
      dialog(`${counted(refused.length, "row")} not approved`, {
        body: table(["ID", "Reason"], rows),
      });
    },
    { look: "primary" },
  );
  const count = () => {
    confirm.textContent = `Approve ${counted(chosen().length, "answer")}`;
    confirm.disabled = Boolean(advice.textContent) || !chosen().length;
  };
  const end = h(
    "p.muted.small",
    {},
    others
      ? `Left for you to open: ${counted(others, "row")} with no answer, a doubt or an edit.`
      : "That is all of them.",
  );
  const body = h(
    "div",
    { tabindex: 0, autofocus: true, onchange: count },
    table(["", "Question", "Answer and quote"], ready.map(line)),
    end,
  );
  const box = dialog("Approve the listed answers", {
    size: "wide",
    body,
    actions: [advice, confirm],
  });
  const watcher = new IntersectionObserver((seen) => {
    if (!seen.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    advice.textContent = "";
    count();
  });
  watcher.observe(end);
  count();
}

export async function offerDownloads(job, open) {
  const cards = job.inOrder;
  const byId = new Map(cards.map((card) => [card.question.id, card]));
  const link = ({ question, number }) =>
    button(
      question.id,
      () => {
        box.close();
        open(number);
      },
      { look: "link" },
    );
  const group = (tone, words, ids) =>
    ids.length > 0 &&
    h(
      `details.still.${tone}`,
      {},
      h("summary", {}, h("strong", {}, ids.length.toLocaleString()), ` ${words}`),
      h(
        "div.links",
        {},
        ids.map((id) => (byId.has(id) ? link(byId.get(id)) : h("span", {}, id))),
      ),
    );
  const option = (title, about, copy, attributes) =>
    h(
      "div.choice",
      {},
      h("h3", {}, title),
      h("p.muted", {}, about),
      button(`Download the ${title.toLowerCase()}`, () => save(job, copy), attributes),
    );
  const edited = editedRows(job.id)
    .filter((n) => job.cards.has(n))
    .map((n) => job.cards.get(n).question.id);
  const unsaved = group(
    "bad",
    "edited but not approved: your text is kept here, and is in no download",
    edited,
  );
  const stillOpen = h("div", {}, h("p.muted", {}, "Checking each row against the documents…"));
  const choices = job.info.each
    ? option("Workbook", "A row for each document, with every cell's quote and page.", "working", {
        look: "primary",
        autofocus: true,
      })
    : [
        option(
          "Working copy",
          "For your team: each answer with its status, quote and source.",
          "working",
          { autofocus: true },
        ),
        option(
          "Copy to send",
          "For the customer: their file with only the answers. No quotes, sources or notes.",
          "send",
          { look: "primary" },
        ),
      ];
  const box = dialog("Download", {
    size: "medium",
    body: [h("div.choices", {}, choices), h("h3", {}, "Still open"), stillOpen, unsaved],
  });

  const groups = job.info.each
    ? [
        group(
          "open",
          "not reviewed",
          cards.filter((card) => !isDone(card)).map((card) => card.question.id),
        ),
      ]
    : await get(`${job.path}/open`).then((rows) =>
        Object.entries(OPEN_REASONS).map(([reason, [tone, words]]) =>
          group(
            tone,
            words,
            rows.filter((row) => row.reason === reason).map((row) => row.id),
          ),
        ),
      );
  fill(
    stillOpen,
    groups.some(Boolean) ? groups : notice("good", "Every row is reviewed and has its answer."),
  );
  await job.sync();
}

async function save(job, copy) {
  const reply = await request("GET", `${job.path}/download?copy=${copy}`);
  const download = decodeURIComponent(reply.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await reply.blob());
  h("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  attempt(() => job.sync());
}

// The first screen: start a questionnaire or a grid, or go on with one.

import { call, get, post } from "./api.js";
import {
  attempt,
  button,
  counted,
  dialog,
  field,
  fill,
  h,
  moment,
  pill,
  select,
  table,
} from "./dom.js";
import { forgetEdits } from "./edits.js";
import { isBusy, jobState } from "./job.js";
import { chooseFile, confirmLayout } from "./upload.js";

const POLL_MILLISECONDS = 2000;
const EACH = [
  ["document", "Each document"],
  ["folder", "Each subfolder"],
];

export async function homeScreen({ signal }) {
  const list = h("section");
  let shown = "";
  const refresh = async () => {
    const jobs = await get("jobs");
    if (JSON.stringify(jobs) === shown) return;
    shown = JSON.stringify(jobs);
    const rows = jobs.map((job) => jobLine(job, refresh));
    const headings = ["File", "Started", "State", "Marked", ""];
    fill(list, jobs.length > 0 && [h("h2", {}, "Recent"), table(headings, rows)]);
  };
  await refresh();
  const timer = setInterval(
    () => (signal.aborted ? clearInterval(timer) : attempt(refresh)),
    POLL_MILLISECONDS,
  );

  const element = h(
    "div.page",
    {
      ondrop: ({ dataTransfer }) =>
        dataTransfer.files[0] && attempt(() => start(dataTransfer.files[0])),
    },
    h("h1", {}, "Reviews"),
    h("p.muted", {}, "Each answer comes from your documents, with the quote that it rests on."),
    h(
      "div.choices",
      {},
      h(
        "div.choice.drop",
        {},
        h("h3", {}, "Answer a questionnaire"),
        h(
          "p.muted",
          {},
          "Drop the customer's own file here: Excel, Word, CSV, JSONL or text. You see what was found in it before anything runs.",
        ),
        button("Choose a file", () => chooseFile(start), { look: "primary" }),
      ),
      h(
        "div.choice",
        {},
        h("h3", {}, "Compare documents"),
        h(
          "p.muted",
          {},
          "Put the same questions to every contract, report or paper, and get a grid with a cited answer in each cell.",
        ),
        button("Start a grid", askForGrid),
      ),
    ),
    list,
  );
  return { title: "Reviews", element };
}

function jobLine(job, refresh) {
  const kind = job.each ? `Grid of ${counted(job.total, "cell")}` : counted(job.total, "question");
  const remove = () => {
    const confirm = button(
      "Delete",
      async () => {
        await call("DELETE", `jobs/${job.id}`);
        forgetEdits(job.id);
        box.close();
        await refresh();
      },
      { look: "danger" },
    );
    const keep = button("Keep it", () => box.close(), { autofocus: true });
    const body = h(
      "p",
      {},
      "The file and its rows go. The answers that were approved stay in the library.",
    );
    const box = dialog(`Delete ${job.name}?`, { body, actions: [keep, confirm] });
  };
  return [
    [h("a.name", { href: `#/jobs/${job.id}` }, job.name), h("div.muted.small", {}, kind)],
    moment(job.created),
    [pill(jobState(job)), isBusy(job) && h("span.muted.small", {}, ` ${job.done} of ${job.total}`)],
    h(
      "span.share",
      {},
      h("progress", { max: job.total, value: job.reviewed, "aria-label": "Marked" }),
      ` ${job.reviewed} of ${job.total}`,
    ),
    button("Delete", remove, { look: "quiet", "aria-label": `Delete ${job.name}` }),
  ];
}

function start(file, each) {
  return confirmLayout(file, {
    label: ({ questions }) => `${each ? "Ask" : "Answer"} ${counted(questions.length, "question")}`,
    action: (form) => startJob(form, each),
  });
}

async function startJob(form, each) {
  if (each) form.set("each", each);
  location.hash = `#/jobs/${(await post("jobs", form)).id}`;
}

function askForGrid() {
  const placeholder = "Which law governs the agreement?\nWhen does it expire?";
  const questions = h("textarea", { rows: 7, placeholder, autofocus: true, dir: "auto" });
  const name = h("input", { value: "Grid", maxlength: 50 });
  const each = select("A row for", EACH, "document", () => {});
  const fromFile = () => chooseFile((file) => start(file, each.value));
  const begin = () => {
    if (!questions.value.trim()) return questions.focus();
    const form = new FormData();
    form.set("file", new File([questions.value], `${name.value.trim() || "Grid"}.txt`));
    return startJob(form, each.value);
  };
  dialog("Start a grid", {
    body: [
      field("Questions, one on each line", questions),
      h("div.fields", {}, field("Name", name), field("A row for", each)),
    ],
    actions: [
      button("Take them from a file", fromFile),
      button("Start", begin, { look: "primary" }),
    ],
  });
}

// A grid's cells as a table that can be sorted by any column.

import { arrange, button, fill, h, text } from "./dom.js";
import { STANDINGS, isDone } from "./job.js";

const LEGEND = { doubtful: "In doubt", done: "Reviewed", edited: "Edited, not approved" };
const inNaturalOrder = new Intl.Collator([], { numeric: true }).compare;

export class CellGrid {
  /** The numbers of the cells that pass the filters, down one column after another. */
  order = [];
  #body = h("tbody");
  #cells = [];
  #rowHeadings = [];
  #views = new Map();
  #passing = new Set();
  #selected;

  constructor(open, { documents, headings }) {
    this.width = headings.length;
    this.lines = documents.map(([name], row) => {
      const cells = headings.map((_, column) =>
        h("td", { id: `row-${row * this.width + column + 1}` }),
      );
      this.#cells.push(...cells);
      const heading = h("th", { scope: "row" });
      this.#rowHeadings.push(heading);
      return { name, first: row * this.width + 1, element: h("tr", {}, heading, cells) };
    });
    this.annotate({ documents });
    this.headings = ["Document", ...headings].map((words, at) =>
      h(
        "th",
        { scope: "col" },
        button(text("span", words), () => this.#sortBy(at), { title: words }),
      ),
    );
    const onclick = ({ target }) => {
      const number = this.#cells.indexOf(target) + 1;
      if (this.#views.has(number)) open(number);
    };
    const attributes = {
      role: "grid",
      "aria-label": "Answers",
      tabindex: 0,
      onclick,
      style: `--columns: ${this.width}`,
    };
    this.table = h("table", attributes, h("thead", {}, h("tr", {}, this.headings)), this.#body);
    const legend = Object.entries(LEGEND).map(([look, words]) =>
      h("span", { "data-look": look }, words),
    );
    this.elements = [h("div.cells", {}, this.table), h("div.legend", {}, legend)];
  }

  /** Names each document, with a note on what was not read of it. */
  annotate({ documents }) {
    documents.forEach(([name, note], row) => {
      const heading = this.#rowHeadings[row];
      if (heading.title === (note || name)) return;
      fill(heading, name, note && h("div.open.small", {}, note)).title = note || name;
    });
  }

  update(card, isEdited) {
    const cell = this.#cells[card.number - 1];
    const { label, tone } = STANDINGS[card.standing];
    this.#views.set(card.number, card.cell);
    cell.textContent = card.standing === "lapsed" ? label : card.cell.text;
    cell.title = `${label}: ${card.cell.text}`;
    cell.dataset.look = isEdited
      ? "edited"
      : isDone(card) && tone !== "bad"
        ? "done"
        : card.cell.look;
  }

  show(cards) {
    this.#passing = new Set(cards.map((card) => card.number));
    for (const number of this.#views.keys()) {
      this.#cells[number - 1].classList.toggle("aside", !this.#passing.has(number));
    }
    this.#arrange();
  }

  select(number) {
    this.#selected?.removeAttribute("aria-selected");
    this.#selected = this.#cells[number - 1];
    this.#selected.ariaSelected = "true";
    this.#selected.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.table.setAttribute("aria-activedescendant", this.#selected.id);
  }

  neighbour(number, down, across = 0) {
    if (!across) return this.order[this.order.indexOf(number) + down];
    const column = ((number - 1) % this.width) + across;
    return column >= 0 && column < this.width && this.#views.has(number + across)
      ? number + across
      : undefined;
  }

  #arrange() {
    const columns = [...Array(this.width).keys()];
    const isFiltered = this.#passing.size < this.#views.size;
    const shown = this.lines.filter(
      ({ first }) => !isFiltered || columns.some((at) => this.#passing.has(first + at)),
    );
    arrange(
      this.#body,
      shown.map((line) => line.element),
    );
    this.order = columns
      .flatMap((at) => shown.map(({ first }) => first + at))
      .filter((n) => this.#passing.has(n));
  }

  /** Once only, so that no line moves away under a correction. Empty cells stay at the end. */
  #sortBy(at) {
    const sign = this.headings[at].ariaSort === "ascending" ? -1 : 1;
    this.headings.forEach((heading) => (heading.ariaSort = null));
    this.headings[at].ariaSort = sign > 0 ? "ascending" : "descending";
    const view = ({ name, first }) =>
      at ? this.#views.get(first + at - 1) : { text: name, order: null };
    const kind = (cell) =>
      !cell || ["absent", "failed"].includes(cell.look) ? 2 : Number(cell.order === null);
    this.lines.sort((one, other) => {
      const [a, b] = [view(one), view(other)];
      return (
        kind(a) - kind(b) ||
        (kind(a) < 2 && sign * (a.order - b.order || inNaturalOrder(a.text, b.text)))
      );
    });
    this.#arrange();
  }
}

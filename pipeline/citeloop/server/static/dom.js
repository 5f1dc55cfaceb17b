// Building elements, and the few pieces that every screen uses.

/** An element. Children that are strings stay text, and false or null ones are left out. */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (key.startsWith("aria-")) element.setAttribute(key, value);
    else if (value || value === 0) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter(Boolean));
  return element;
}

/** Like `fill`, but it touches nothing if the children are in place already. */
export function arrange(parent, children) {
  const present = [...parent.children];
  if (present.length === children.length && children.every((c, at) => c === present[at])) return;
  const all = document.createDocumentFragment();
  children.forEach((child) => all.append(child));
  parent.replaceChildren(all);
}

/** A button that reports its action's failure, and ignores the second click of a double click. */
export function button(label, action, { key, look, ...attributes } = {}) {
  const onclick = (event) => event.detail < 2 && attempt(action);
  const hint = key && h("kbd", { "aria-hidden": true }, key);
  return h("button", { type: "button", class: look, onclick, ...attributes }, label, hint);
}

/** `options` are pairs of a value and its label. */
export function select(label, options, value, onchange) {
  const element = h("select", { "aria-label": label });
  fill(
    element,
    options.map(([value, text]) => new Option(text, value)),
  );
  element.value = value;
  element.onchange = () => attempt(() => onchange(element.value));
  return element;
}

export function searchBox(label, value, onchange) {
  const oninput = ({ target }) => attempt(() => onchange(target.value));
  return h("input", { type: "search", placeholder: label, "aria-label": label, value, oninput });
}

/** A handler for `keydown`. Shift+Enter, and an Enter that picks a word in an IME, are left alone. */
export const onEnter = (action) => (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!event.repeat) attempt(() => action(event));
};

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);
export const pill = ({ label, tone }) => h(`span.pill.${tone}`, {}, label);
export const notice = (tone, ...children) => h(`div.notice.${tone}`, {}, ...children);
export const text = (name, words) => h(name, { dir: "auto" }, words);
export const empty = (title, advice) => h("div.empty", {}, h("h3", {}, title), h("p", {}, advice));

export function table(headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", {}, heading)),
  );
  const line = (cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", { dir: "auto" }, cell)),
    );
  return h("table.listing", {}, h("thead", {}, head), h("tbody", {}, rows.map(line)));
}

/** Opens a modal dialog, which is removed when it closes. */
export function dialog(title, { size = "narrow", body, actions = [] }) {
  const close = button("×", () => box.close(), { look: "quiet", "aria-label": "Close" });
  const box = h(
    `dialog.${size}`,
    { "aria-label": title },
    h("header", {}, text("h2", title), close),
    h("div.body", {}, body),
    actions.length > 0 && h("footer", {}, actions),
  );
  // In a search box, Esc would only empty that.
  box.onkeydown = ({ key, target, isComposing }) => {
    if (key === "Escape" && target.type === "search" && !isComposing) box.close();
  };
  box.closed = new Promise((resolve) => box.addEventListener("close", resolve));
  box.closed.then(() => box.remove());
  document.body.append(box);
  box.showModal();
  return box;
}

let toastTimer;

export function toast(message, { tone = "", action } = {}) {
  const box = document.getElementById("toast");
  fill(box, h("span", {}, message), action).className = tone;
  box.hidePopover(); // showing it anew puts it over any dialog
  box.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.hidePopover(), tone ? 9000 : 5000);
}

export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!error.isExpected) throw error;
    if (error.message) toast(error.message, { tone: "bad" });
  }
}

export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (words) => words.charAt(0).toUpperCase() + words.slice(1);

export function moment(iso) {
  const words = new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return h("time", { datetime: iso }, words);
}

export function place({ source, page, location }) {
  return [source, page && `page ${page}`, location].filter(Boolean).join(" · ");
}

/** A test of whether a text holds every word of the query. */
export function matcher(query) {
  const fold = (words) => words.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const wanted = fold(query).split(/\s+/).filter(Boolean);
  return (...texts) => {
    const folded = wanted.length ? fold(texts.join(" ")) : "";
    return wanted.every((word) => folded.includes(word));
  };
}

// Making elements. Text goes in as text nodes alone, so no ID or attribute can become markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return refill(element, children);
}

/** Replace an element's children. Lists are flattened, and `false` and gaps left out. */
export function refill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const muted = (...children) => html("p", { class: "muted" }, children);

export const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);

export const heading = (...children) => html("h1", { tabindex: -1 }, children);

export const dot = (colour) => html("span", { class: "dot", style: `background:${colour}` });

export const bar = (share) => html("span", { class: "bar", style: `--share:${100 * share}%` });

/** Return a list of `[name, value]`, without the pairs that have no value. */
export function figures(pairs, kind = "") {
  const entry = ([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  return html("dl", { class: `figures ${kind}` }, pairs.filter(([, value]) => value).map(entry));
}

/** Return a labelled choice among some texts, which calls `choose` with the place of one. */
export function choice(label, texts, chosen, choose, id) {
  const options = texts.map((text, at) => html("option", { selected: at === chosen }, text));
  const onchange = (event) => choose(event.target.selectedIndex);
  return html("label", {}, label, html("select", { id, "aria-label": label, onchange }, options));
}

/** Return a button that makes `show(count)` list more of `total` items, and calls it at once. */
export function moreButton(total, first, show) {
  const button = html("button", { onclick: () => grow(Math.min(4 * count, 1000)) });
  let count = 0;
  function grow(by) {
    show((count += by));
    button.hidden = count >= total;
    button.textContent = `Show more of the ${total.toLocaleString("en")}`;
  }
  grow(first);
  return button;
}

// Shows the view that the address names, and keeps the search box.

import { address, currentAddress } from "./addresses.js";
import { data } from "./data.js";
import { divisionAt } from "./divisions.js";
import { html, refill } from "./dom.js";
import { groupView } from "./view-group.js";
import { overview } from "./view-overview.js";
import { searchView } from "./view-search.js";
import { vertexView } from "./view-vertex.js";

const MOST_VISITS = 30;
const stage = document.getElementById("view");
const searchBox = html("input", {
  id: "search",
  type: "search",
  placeholder: "Search for an ID or a name",
  "aria-label": "Search for an ID or a name",
  autocomplete: "off",
  spellcheck: "false",
  oninput: search,
});
/** Recent views by their entry in the browser's history, so that Back finds each as it was left. */
const visits = new Map();
let present = null;

function detailView({ step, search, vertex, core, community, finding }) {
  if (search?.trim()) return searchView(search.trim(), step);
  if (vertex in data.vertices.vertex) return vertexView(vertex, step);
  const group = divisionAt(step).cores.get(core) ?? divisionAt(step).communities.get(community);
  return group && groupView(group, finding);
}

function visit(parts) {
  if (!visits.has(history.state)) {
    const detail = detailView(parts);
    history.replaceState(Math.random(), "");
    const element = html("div", {}, detail ?? overview(parts.step));
    visits.set(history.state, { element, isOverview: !detail });
    if (visits.size > MOST_VISITS) visits.delete(visits.keys().next().value);
  }
  return visits.get(history.state);
}

function show() {
  const [parts, focused, left] = [currentAddress(), document.activeElement, present];
  if (left) Object.assign(left, { focused, scrolled: scrollY });
  present = visit(parts);
  refill(stage, present.element);
  for (const part of document.querySelectorAll(".overview")) part.hidden = !present.isOverview;
  if (focused !== searchBox) searchBox.value = parts.search ?? "";
  if (!left) return;
  // A control that both views have keeps the focus, so that it can be used again at once.
  const control = document.getElementById(focused.id);
  const title = document.querySelector(present.isOverview ? "h1" : "#view h1");
  (control ?? present.focused ?? title).focus({ preventScroll: true });
  scrollTo(0, present.scrolled ?? (control && control !== searchBox ? left.scrolled : 0));
}

function search() {
  const { step, search: earlier } = currentAddress();
  const hash = address({ step, search: searchBox.value });
  history[earlier === undefined ? "pushState" : "replaceState"](null, "", hash);
  show();
}

function openFirstMatch(event) {
  event.preventDefault();
  const first = stage.querySelector("td a") ?? stage.querySelector("a.chip");
  if (!first || !searchBox.value.trim()) return;
  searchBox.blur();
  first.click();
}

const toolbar = document.getElementById("toolbar");
const form = html("form", { role: "search", onsubmit: openFirstMatch }, searchBox);
refill(toolbar, html("nav", {}, html("a", { href: "#" }, "Overview"), form));
history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  searchBox.select();
  searchBox.focus();
});
show();
toolbar.hidden = false;
for (const part of document.querySelectorAll(".fallback")) part.remove();

// A table that can be sorted, filtered and downloaded.
//
// A column has a `name` and gives each item's `value`. It may also have a `cell` to show in place
// of the value, and a `field` that names it in a file. One that `isHidden` is only in the file.

import { downloadCsv } from "./csv.js";
import { html, moreButton, refill } from "./dom.js";
import { printable, shown } from "./words.js";

const COLLATOR = new Intl.Collator("en", { numeric: true });

/** Gaps come last in either direction, and ties keep their order. */
function sortedBy(items, column, direction) {
  const keyed = items.map((item) => [column.value(item), item]);
  keyed.sort(([a], [b]) => {
    if (a == null || b == null) return (a == null) - (b == null);
    return direction * (typeof a === "string" ? COLLATOR.compare(a, b) : a - b);
  });
  return keyed.map(([, item]) => item);
}

function tableRow(item, columns) {
  const cell = (column) => {
    const value = column.value(item);
    const content = column.cell && value != null ? column.cell(value, item) : shown(value);
    const title = typeof value === "string" && value.length > 20 && printable(value, 2000);
    return html("td", { class: column.isNumber && "number", title }, content);
  };
  return html("tr", {}, columns.map(cell));
}

/** `name` also names the file. `first` rows show at first, sorted by any column `by`. */
export function liveTable(name, allColumns, allItems, { first = 10, by, direction = -1 } = {}) {
  const columns = allColumns.filter((column) => !column.isHidden);
  const [body, footer] = [html("tbody"), html("div", { class: "row" })];
  let [sorted, items, wanted] = [allItems, allItems, ""];

  function list() {
    const holds = (item) =>
      columns.some((column) => shown(column.value(item)).toLowerCase().includes(wanted));
    items = wanted ? sorted.filter(holds) : sorted;
    const show = (count) =>
      refill(
        body,
        items.slice(0, count).map((item) => tableRow(item, columns)),
      );
    refill(footer, moreButton(items.length, first, show), !items.length && "No row matches.");
  }

  function sort(column, way) {
    [by, direction, sorted] = [column, way, sortedBy(sorted, column, way)];
    headings.forEach((each) => each.removeAttribute("aria-sort"));
    headings[columns.indexOf(by)].setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
    list();
  }

  const headings = columns.map((column) => {
    const usual = column.isNumber || column.isFlag ? -1 : 1;
    const onclick = () => sort(column, column === by ? -direction : usual);
    const button = html("button", { onclick, title: column.hint }, printable(column.name, 40));
    return html("th", { scope: "col", class: column.isNumber && "number" }, button);
  });
  const oninput = (event) => {
    wanted = event.target.value.trim().toLowerCase();
    list();
  };
  const onclick = () => downloadCsv(name, allColumns, items);
  if (by) sort(by, direction);
  else list();
  return [
    html(
      "div",
      { class: "row" },
      html("input", {
        type: "search",
        placeholder: "Filter rows",
        "aria-label": "Filter rows",
        oninput,
      }),
      html("button", { class: "last", onclick }, "Download CSV"),
    ),
    html(
      "div",
      { class: "scrolls live" },
      html("table", { "aria-label": name }, html("thead", {}, html("tr", {}, headings)), body),
    ),
    footer,
  ];
}

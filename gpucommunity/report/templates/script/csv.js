// A table as a file for a spreadsheet.

import { html } from "./dom.js";

// What a spreadsheet would evaluate. Some skip white space first, or accept the full-width signs.
const FORMULA_START = /^([\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/;
// Without it, Excel reads UTF-8 in the computer's old code page.
const BYTE_ORDER_MARK = "\ufeff";

function csvField(value) {
  if (typeof value !== "string") return String(value ?? "");
  return `"${value.replace(FORMULA_START, "'$1").replaceAll('"', '""')}"`;
}

export function downloadCsv(name, columns, items) {
  const header = columns.map((column) => column.field ?? column.name);
  const rows = items.map((item) => columns.map((column) => column.value(item)));
  const text = [header, ...rows].map((row) => `${row.map(csvField).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, text], { type: "text/csv" }));
  html("a", { href, download: `${name.toLowerCase().replace(/\W+/g, "-")}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

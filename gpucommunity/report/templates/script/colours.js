// Colours for communities, and for the values of a column.

import { commonest, data } from "./data.js";
import { dot, html } from "./dom.js";
import { rounded, shown, whole } from "./words.js";

const STRIKING = "#d55e00";
const WARM = [STRIKING, "#e69f00"];
const PLAIN = "#9fb0c3";
const GAP = "#e2e5e9";
const RAMP = ["#f3d36b", "#8fbf7f", "#3f9c96", "#276b9b", "#2b2f77"];

export const colourOfNumber = (number) => data.palette[number % data.palette.length];

export function textColourOn(fill) {
  const [red, green, blue] = fill.match(/\w\w/g).map((digits) => parseInt(digits, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "black" : "white";
}

/** Return `colour(item)` for a column of a table, and a legend. Any `marked` value stands out. */
export function colouring(column, items, marked) {
  const values = items.map(column.value);
  const counts = commonest(values);
  const isAmount = column.isNumber && !column.isCode && (column.range || counts.length > 2);
  const { colour, keys } = isAmount ? byAmount(counts, column) : byCategory(counts, column, marked);
  const nGaps = values.filter((value) => value == null).length;
  if (nGaps) keys.push([GAP, `none (${whole(nGaps)})`]);
  return {
    colour: (item) => (column.value(item) == null ? GAP : colour(column.value(item))),
    legend: keys.map(([fill, text]) => html("span", {}, dot(fill), html("bdi", {}, text))),
  };
}

/** Classes of equal width over a column's range, or else of equal counts, which no outlier skews. */
function byAmount(counts, { range }) {
  const sorted = counts.map(([value]) => value).sort((a, b) => a - b);
  const start = (share) =>
    range ? range[0] + share * (range[1] - range[0]) : sorted[Math.floor(share * sorted.length)];
  const starts = [...new Set(RAMP.map((_, at) => start(at / RAMP.length)))];
  return {
    colour: (value) =>
      RAMP[
        Math.max(
          starts.findLastIndex((each) => each <= value),
          0,
        )
      ],
    keys: starts.map((each, at) => [RAMP[at], `from ${rounded(each)}`]),
  };
}

function byCategory(counts, { isCommunity }, marked) {
  const isMarked = (value) => value === true || String(value) === marked;
  const hasMark = counts.some(([value]) => isMarked(value));
  const spare = data.palette.filter((colour) => !WARM.includes(colour) || !hasMark);
  const named = counts.filter(([value], at) => at < spare.length || isMarked(value));
  const fill = (value, at) => {
    if (isCommunity) return colourOfNumber(value);
    if (isMarked(value)) return STRIKING;
    return value === false ? PLAIN : spare[at];
  };
  const fills = new Map(named.map(([value], at) => [value, fill(value, at)]));
  const keys = named.map(([value, n]) => [fills.get(value), `${shown(value, 30)} (${whole(n)})`]);
  if (named.length < counts.length && !isCommunity) keys.push([PLAIN, "others"]);
  return { colour: isCommunity ? colourOfNumber : (value) => fills.get(value) ?? PLAIN, keys };
}

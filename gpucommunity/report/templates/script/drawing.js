// A drawing of marks and links, coloured by a column of the reader's choice.
//
// A mark has an `item` for the columns to read, a `label`, an `href` and an `area`.

import { colouring, textColourOn } from "./colours.js";
import { choice, html, refill, svg } from "./dom.js";
import { fitted, placeMarks } from "./layout.js";
import { printable, shown } from "./words.js";

export const MOST_MARKS = 300;
const MOST_LABELS = 100;
const MOST_LINES = 4000;
const LABEL = { font: "11px system-ui, sans-serif", height: 12 };

function linePath(links, discs) {
  const point = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  return links.map(([a, b]) => `M${point(discs[a])}L${point(discs[b])}`).join("");
}

/** Return a path for each of a few widths, so that heavier links are thicker. */
function linkLines(links, discs) {
  const kept = links.toSorted((a, b) => b[2] - a[2]).slice(0, MOST_LINES);
  const [heaviest, lightest] = [kept[0]?.[2], kept.at(-1)?.[2]];
  const grade = ([, , weight]) => Math.round(2 * Math.sqrt((weight - lightest) / heaviest));
  const opacity = Math.min(0.6, 7 / Math.sqrt(kept.length));
  return [0.8, 1.6, 2.8].map((width, at) => {
    const d = linePath(
      kept.filter((link) => grade(link) === at),
      discs,
    );
    return svg("path", { d, "stroke-width": width, opacity });
  });
}

/** Label the marks in their order, leaving out any label that would cover a mark or another label. */
function markLabels(marks, discs, width, colours) {
  const ruler = Object.assign(html("canvas").getContext("2d"), { font: LABEL.font });
  const boxes = discs.map(({ x, y, radius }) => ({
    x,
    y,
    across: 0.8 * radius,
    down: 0.8 * radius,
  }));
  return marks.slice(0, MOST_LABELS).map(({ item, label }, at) => {
    const { x, y, radius } = discs[at];
    const [across, down] = [ruler.measureText(label).width / 2 + 1, LABEL.height / 2];
    if (across + 1 < radius) {
      return svg(
        "text",
        { x, y: y + 4, style: `fill:${textColourOn(colours.colour(item))}` },
        label,
      );
    }
    const isClear = (box) =>
      boxes.every(
        (other) =>
          Math.abs(box.x - other.x) > box.across + other.across ||
          Math.abs(box.y - other.y) > box.down + other.down,
      );
    const middle = Math.min(Math.max(x, across), width - across);
    const spots = [-1, 1].map((side) => ({
      x: middle,
      y: y + side * (radius + down + 1),
      across,
      down,
    }));
    const spot = spots.find(isClear);
    if (spot) boxes.push(spot);
    return spot && svg("text", { x: spot.x, y: spot.y + 4 }, label);
  });
}

/** `cover` is the share of the drawing that the marks fill, and `chosen` a place in `columns`. */
export function drawing(marks, links, columns, { chosen = 0, marked, cover = 0.07 } = {}) {
  const canvas = svg("svg", {
    class: "drawing",
    role: "img",
    "aria-label": "Drawing of the links",
  });
  const legend = html("div", { class: "row legend" });
  const places = placeMarks(marks.length, links);
  let width = 0;

  function draw() {
    const height = Math.min(width, 260 + 28 * Math.sqrt(marks.length), 520);
    const unit =
      (cover * width * height) / Math.PI / marks.reduce((sum, { area }) => sum + area, 0);
    const largest = Math.max(...marks.map(({ area }) => area));
    const scale = Math.min(unit, (230 * cover) ** 2 / largest);
    const radii = marks.map(({ area }) => Math.max(Math.sqrt(scale * area), 3.5));
    const discs = fitted(places, radii, width, height);
    const column = columns[chosen];
    const colours = colouring(
      column,
      marks.map(({ item }) => item),
      marked,
    );
    const lit = svg("path", { class: "lit" });
    const light = (some) => lit.setAttribute("d", linePath(some, discs));
    const disc = ({ item, label, href, isCentre }, at) => {
      const onpointerenter = () => light(links.filter(([a, b]) => a === at || b === at));
      const onpointerleave = () => light([]);
      const { x, y, radius } = discs[at];
      return svg(
        "a",
        { href, tabindex: -1, class: isCentre && "centre", onpointerenter, onpointerleave },
        svg("title", {}, `${label}\n${printable(column.name)}: ${shown(column.value(item))}`),
        svg("circle", { cx: x, cy: y, r: radius, fill: colours.colour(item) }),
      );
    };
    canvas.setAttribute("viewBox", `0 0 ${width} ${height}`);
    refill(
      canvas,
      linkLines(links, discs),
      lit,
      marks.map(disc),
      markLabels(marks, discs, width, colours),
    );
    refill(legend, !column.hasNoLegend && colours.legend);
  }

  const choose = (at) => {
    chosen = at;
    draw();
  };
  const names = columns.map((column) => printable(column.name, 40));
  const controls = html("div", { class: "row" }, choice("Colour by", names, chosen, choose));
  // Drawn in pixels, so that text keeps its size on a phone.
  new ResizeObserver(() => {
    if (!controls.clientWidth || controls.clientWidth === width) return;
    width = controls.clientWidth;
    draw();
  }).observe(controls);
  return [controls, canvas, legend];
}

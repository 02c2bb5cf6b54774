// The columns of the tables of vertices and of groups. table.js says what a column is.

import { communityLink, coreLink, vertexAddress } from "./addresses.js";
import { data, remembered } from "./data.js";
import { bar, html } from "./dom.js";
import { printable, rounded, vertexName, whole } from "./words.js";

const OWN_NAMES = /^(partition|confidence|core|runner_up|degree|links_inside|weight|previous)$/;
const HINTS = {
  confidence: "How often plausible partitions agree, from 0 to 1",
  cohesion: "How well it stays together, from 0 to 1",
  separation: "How well it stands apart, from 0 to 1",
};

const numberOrGap = (number) => (number >= 0 ? number : null);

export const countColumn = (name, value, more) => ({
  name,
  value,
  isNumber: true,
  cell: whole,
  ...more,
});

export const scoreColumn = (name) => ({
  name,
  value: (item) => item[name],
  cell: (score) => [score.toFixed(2), bar(score)],
  hint: HINTS[name],
  isNumber: true,
  range: [0, 1],
});

export const communityColumn = (name = data.nouns[0], field = "partition") => ({
  name,
  field,
  value: (item) => numberOrGap(item[field]),
  cell: (number, { step }) => communityLink(step, number),
  isCommunity: true,
});

export const coreColumn = () => ({
  name: "core",
  value: (item) => numberOrGap(item.core),
  cell: (number, { step }) => coreLink(step, number),
});

export function identityColumns() {
  const link = (text, member) => html("a", { href: vertexAddress(member) }, printable(text));
  const column = (name) => ({ name, value: ({ row }) => data.vertices[name][row] });
  return [
    { ...column("vertex"), name: "ID", field: "vertex", cell: link },
    ...["side", "name"].filter((name) => name in data.vertices).map(column),
  ];
}

export const attributeColumns = remembered(() =>
  data.attributes.map(({ name, values, isCode }) => {
    const kind = typeof values.find((value) => value != null);
    return {
      name: OWN_NAMES.test(name) ? `${name} (attribute)` : name,
      attribute: name,
      value: ({ row }) => values[row],
      isNumber: kind === "number",
      isFlag: kind === "boolean",
      isCode,
    };
  }),
);

/** Return what is known of some members besides who they are, with any columns of the caller's. */
export function memberColumns(members, ...more) {
  const has = (name) => members.some((member) => numberOrGap(member[name] ?? -1) !== null);
  return [
    has("confidence") && scoreColumn("confidence"),
    ...attributeColumns(),
    ...more,
    has("degree") && countColumn("links", (member) => member.degree, { field: "degree" }),
    has("core") && coreColumn(),
    has("runner_up") && {
      ...communityColumn("runner-up", "runner_up"),
      hint: "Where it most often goes instead",
    },
  ].filter(Boolean);
}

const leadersOf = remembered(({ members }) =>
  members
    .toSorted((a, b) => b.degree - a.degree)
    .slice(0, 3)
    .map(({ row }) => vertexName(row, 24))
    .join(", "),
);

/** Return the share of a group's members that has each flag, and their mean of each amount. */
export const meanColumns = remembered(() =>
  attributeColumns()
    .filter(({ isFlag, isNumber, isCode }) => isFlag || (isNumber && !isCode))
    .map(({ name, value, isFlag }) => ({
      name: `${isFlag ? "share" : "mean"} ${name}`,
      value: remembered(({ members }) => {
        const known = members.map(value).filter((each) => each != null);
        return known.length ? known.reduce((sum, each) => sum + each, 0) / known.length : null;
      }),
      cell: isFlag ? (share) => `${(100 * share).toFixed(1)}%` : rounded,
      isNumber: true,
    })),
);

/** Return the columns that follow the numbers in a table of communities or cores. */
export function groupColumns(table) {
  const hint = "The links inside it, as a multiple of chance";
  return [
    countColumn("size", (group) => group.size),
    ...["cohesion", "separation"].filter((name) => name in table).map(scoreColumn),
    "rate" in table && countColumn("rate", (group) => group.rate, { cell: rounded, hint }),
    ...meanColumns(),
    { name: "leading members", value: leadersOf },
  ].filter(Boolean);
}

// Finding vertices by ID or name, and groups by number.

import { communityLink, coreLink } from "./addresses.js";
import { attributeColumns, communityColumn, identityColumns, scoreColumn } from "./columns.js";
import { data, remembered } from "./data.js";
import { divisionAt } from "./divisions.js";
import { heading, html, muted } from "./dom.js";
import { liveTable } from "./table.js";
import { communityName, counted, printable } from "./words.js";

/** Case and accents do not count. */
const folded = (text) =>
  String(text ?? "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase();

const foldedColumn = remembered((name) => data.vertices[name]?.map(folded) ?? []);

/** Return the rows that match: whole IDs and names, then beginnings, then those with every word. */
function matchingRows(query) {
  const [wanted, found] = [folded(query), [[], [], [], []]];
  const words = wanted.split(/\s+/);
  const names = foldedColumn("name");
  foldedColumn("vertex").forEach((id, row) => {
    const name = names[row] ?? "";
    if (!words.every((word) => id.includes(word) || name.includes(word))) return;
    const tests = [
      String(data.vertices.vertex[row]) === query,
      id === wanted || name === wanted,
      id.startsWith(wanted) || name.startsWith(wanted),
      true,
    ];
    found[tests.indexOf(true)].push(row);
  });
  return found.flat();
}

/** Return the rows as members at a step or, for those absent then, at their last. */
function asMembers(rows, step) {
  return rows.map((row) => {
    let member = divisionAt(step).byRow.get(row);
    for (let at = data.steps.length - 1; !member; at--) member = divisionAt(at).byRow.get(row);
    return member;
  });
}

function matchingGroups(query, step) {
  const [, noun, digits] = query.toLowerCase().match(/^([a-z]*)\s*(\d+)$/) ?? [];
  const { communities, cores } = divisionAt(step);
  const number = Number(digits);
  const links = [
    data.nouns[0].startsWith(noun) &&
      communities.has(number) &&
      communityLink(step, number, communityName(number)),
    "core".startsWith(noun) && cores.has(number) && coreLink(step, number, `Core ${number}`),
  ].filter(Boolean);
  links.forEach((link) => link.classList.add("chip"));
  return links;
}

export function searchView(query, step) {
  const members = asMembers(matchingRows(query), step);
  const columns = [
    ...identityColumns(),
    communityColumn(),
    scoreColumn("confidence"),
    ...attributeColumns(),
  ];
  const found = counted(members.length, "vertex matches", "vertices match");
  return [
    heading(`${found} \u201c${printable(query, 60)}\u201d`),
    members.length === 0 && muted("The search looks in the IDs and names that this page holds."),
    html("div", { class: "row" }, matchingGroups(query, step)),
    members.length > 0 &&
      html("section", {}, liveTable("matches", columns, members, { first: 25 })),
  ];
}

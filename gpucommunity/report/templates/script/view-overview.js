// The first view: findings, changes, communities, cores and vertices.

import { address, groupAddress } from "./addresses.js";
import { changesAround, changesTable } from "./changes.js";
import {
  communityColumn,
  coreColumn,
  groupColumns,
  identityColumns,
  meanColumns,
  memberColumns,
  scoreColumn,
} from "./columns.js";
import { data } from "./data.js";
import { divisionAt, hasLinks } from "./divisions.js";
import { choice, html, muted, refill, section } from "./dom.js";
import { drawing } from "./drawing.js";
import { distinctFindings, findingCards } from "./findings.js";
import { strongestLinks } from "./graph.js";
import { doubtAbout, stepper } from "./steps.js";
import { liveTable } from "./table.js";
import { counted } from "./words.js";

const MOST_ON_THE_MAP = 100;

function findingsSection() {
  const findings = distinctFindings();
  if (findings.length === 0) {
    return section(
      "The findings",
      muted("No attribute gathers more than shuffling it would explain."),
    );
  }
  const rate = ({ share, lift }) => (share == null ? 0 : lift);
  const orders = [findings, findings.toSorted((a, b) => rate(b) - rate(a))];
  const cards = html("div", {}, findingCards(findings, 6));
  const reorder = (at) => refill(cards, findingCards(orders[at], 6));
  return section(
    "The findings",
    muted(
      "Where an attribute gathers more than shuffling it would explain. ",
      "The bars are its share there and elsewhere; p allows for all the tests made.",
    ),
    findings.length > 6 &&
      html(
        "div",
        { class: "row" },
        choice("Show first", ["the surest", "the highest rates"], 0, reorder),
      ),
    cards,
  );
}

function communityMap(communities) {
  const largest = communities.slice(0, MOST_ON_THE_MAP);
  const marks = largest.map((item) => ({
    item,
    label: String(item.partition),
    href: groupAddress(item),
    area: item.size,
  }));
  const columns = [
    { ...communityColumn(), hasNoLegend: true },
    ...["cohesion", "separation"].filter((name) => name in data.communities).map(scoreColumn),
    ...meanColumns(),
  ];
  return [
    muted(
      largest.length < communities.length && `The map has the ${largest.length} largest. `,
      "Area is size, and lines are the strongest links. A disc or a number opens its members.",
    ),
    drawing(marks, strongestLinks(largest), columns, { cover: 0.25 }),
  ];
}

function coresSection(cores) {
  const columns = [coreColumn(), communityColumn(), ...groupColumns(data.cores)];
  return section(
    "The cores",
    muted("Tight groups that stay together whichever community hosts them, as a ring does."),
    liveTable("cores", columns, cores, { by: columns.find(({ name }) => name === "cohesion") }),
  );
}

function verticesSection(members) {
  const columns = [...identityColumns(), communityColumn(), ...memberColumns(members)];
  const by = columns.find(({ range }) => range);
  return section(
    "The vertices",
    muted(`${counted(members.length, "vertex", "vertices")}, the least certain first.`),
    liveTable("vertices", columns, members, { by, direction: 1 }),
  );
}

export function overview(step) {
  const division = divisionAt(step);
  const bySize = (groups) => [...groups.values()].sort((a, b) => b.size - a.size);
  const [communities, changes] = [bySize(division.communities), changesAround(step)];
  return [
    data.findings && findingsSection(),
    section(
      `The ${data.nouns[1]}`,
      stepper(step, [...data.steps.keys()], (to) => address({ step: to })),
      doubtAbout(step),
      hasLinks(step) && communities.length > 2 && communityMap(communities),
      liveTable(data.nouns[1], [communityColumn(), ...groupColumns(data.communities)], communities),
    ),
    changes.length > 0 && section("What changed", changesTable(changes)),
    division.cores.size > 0 && coresSection(bySize(division.cores)),
    verticesSection(division.members),
  ];
}

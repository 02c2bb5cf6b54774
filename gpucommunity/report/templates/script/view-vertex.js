// One vertex: what is known of it, its neighbours, and where it is at each step.

import { communityLink, coreLink, vertexAddress } from "./addresses.js";
import {
  attributeColumns,
  communityColumn,
  countColumn,
  identityColumns,
  memberColumns,
  scoreColumn,
} from "./columns.js";
import { data, rowsOf } from "./data.js";
import { divisionAt, hasLinks, isHistory } from "./divisions.js";
import { figures, heading, html, muted, section } from "./dom.js";
import { MOST_MARKS, drawing } from "./drawing.js";
import { linksAmong, neighboursOf } from "./graph.js";
import { doubtAbout, stepper, trail } from "./steps.js";
import { liveTable } from "./table.js";
import { capitalised, printable, rounded, shown, vertexName, whole } from "./words.js";

function vertexHeader(member, steps) {
  const { step, row, partition, core, runner_up: runnerUp } = member;
  const known = [...identityColumns(), ...attributeColumns()].filter(
    ({ value }) => value(member) != null,
  );
  return html(
    "header",
    {},
    trail(step),
    heading(vertexName(row)),
    stepper(step, steps, (to) => vertexAddress({ step: to, row })),
    figures([
      [capitalised(data.nouns[0]), communityLink(step, partition)],
      ["Confidence", member.confidence?.toFixed(2)],
      ["Runner-up", (runnerUp ?? -1) >= 0 && communityLink(step, runnerUp)],
      ["Core", (core ?? -1) >= 0 && coreLink(step, core)],
      ["Links", member.degree != null && whole(member.degree)],
    ]),
    doubtAbout(step),
    known.length > 1 &&
      html(
        "section",
        {},
        figures(
          known.map(({ name, value }) => [printable(name), shown(value(member), 2000)]),
          "attributes",
        ),
      ),
  );
}

function neighboursSection(member) {
  const { byRow } = divisionAt(member.step);
  const neighbours = neighboursOf(member.row)
    .filter(({ row }) => byRow.get(row))
    .map(({ row, weight }) => ({ ...byRow.get(row), weight }))
    .sort((a, b) => b.weight - a.weight);
  const drawn = [member, ...neighbours].slice(0, MOST_MARKS);
  const marks = drawn.map((item) => ({
    item,
    label: vertexName(item.row, 20),
    href: vertexAddress(item),
    area: item === member ? 3 : 1,
    isCentre: item === member,
  }));
  const weight = countColumn("weight", (each) => each.weight, { cell: rounded });
  const known = memberColumns(drawn);
  return section(
    "Its neighbours",
    neighbours.length < member.degree &&
      muted(`This page holds ${whole(neighbours.length)} of them.`),
    drawn.length <= neighbours.length && muted(`The drawing has the ${MOST_MARKS - 1} heaviest.`),
    drawing(marks, linksAmong(drawn), [communityColumn(), ...known]),
    liveTable(
      "neighbours",
      [...identityColumns(), weight, communityColumn(), ...known],
      neighbours,
      { first: 25 },
    ),
  );
}

export function vertexView(row, step) {
  const path = rowsOf(data.members, "row", row).sort((a, b) => a.step - b.step);
  const member = path.find((each) => each.step === step) ?? path.at(-1);
  const where = { name: data.axis, value: (each) => data.steps[each.step] };
  return [
    vertexHeader(
      member,
      path.map((each) => each.step),
    ),
    hasLinks(member.step) && member.degree > 0 && neighboursSection(member),
    data.steps.length > 1 &&
      section(
        isHistory() ? "Through time" : "At each level",
        liveTable(`${data.axis}s`, [where, communityColumn(), scoreColumn("confidence")], path),
      ),
  ];
}

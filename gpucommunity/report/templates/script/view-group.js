// A community or a core, opened.

import { groupAddress, vertexAddress } from "./addresses.js";
import { changesOf, changesTable, lifeSection } from "./changes.js";
import { colourOfNumber } from "./colours.js";
import { communityColumn, countColumn, identityColumns, memberColumns } from "./columns.js";
import { data, rowsOf } from "./data.js";
import { hasLinks, isCore, isHistory, lifeOf } from "./divisions.js";
import { dot, figures, heading, html, muted, section } from "./dom.js";
import { MOST_MARKS, drawing } from "./drawing.js";
import { findingCards, findingsOf } from "./findings.js";
import { closelyLinked, degreesInside, linksAmong } from "./graph.js";
import { relatedSection } from "./related.js";
import { doubtAbout, stepper, trail } from "./steps.js";
import { liveTable } from "./table.js";
import { groupName, printable, rounded, vertexName, whole } from "./words.js";

function groupHeader(group) {
  const { step, partition, size, members } = group;
  const isLasting = isHistory() && !isCore(group);
  const steps = isLasting ? lifeOf(partition).map((then) => then.step) : [];
  return html(
    "header",
    {},
    trail(step),
    heading(!isCore(group) && dot(colourOfNumber(partition)), groupName(group)),
    stepper(step, steps, (to) => groupAddress({ step: to, partition })),
    figures([
      ["Members", whole(size)],
      ["Cohesion", group.cohesion?.toFixed(2)],
      ["Separation", group.separation?.toFixed(2)],
      ["Links inside", group.rate && `${rounded(group.rate)} \u00d7 chance`],
    ]),
    doubtAbout(step),
    members.length < size &&
      html(
        "p",
        { class: "notice" },
        `This page holds ${whole(members.length)} of its ${whole(size)} members.`,
      ),
  );
}

function sharedSection({ step, partition, size }) {
  const rows = rowsOf(data.shared, "partition", partition).filter((row) => row.step === step);
  const item = ({ column, value, members }) => {
    const what =
      value == null ? `one ${printable(column)}` : `${printable(column)} ${printable(value)}`;
    return html("li", {}, `${whole(members)} of ${whole(size)} share ${what}`);
  };
  return rows.length > 0 && section("What they share", html("ul", {}, rows.map(item)));
}

function linksSection(members, inside, columns, finding) {
  const drawn = members.length > MOST_MARKS ? closelyLinked(members, MOST_MARKS) : members;
  const marks = drawn.map((item) => ({
    item,
    label: vertexName(item.row, 20),
    href: vertexAddress(item),
    area: 1 + inside.get(item.row),
  }));
  const found = columns.findIndex(({ attribute }) => finding && attribute === finding.attribute);
  return section(
    "Its links",
    muted(
      drawn.length < members.length &&
        `Among ${drawn.length} members, gathered around the best linked. `,
      "Larger members have more links, and thicker links more weight.",
    ),
    drawing(marks, linksAmong(drawn), columns, {
      chosen: Math.max(found, 0),
      marked: finding?.value,
    }),
  );
}

function noLinksSection({ step, partition }) {
  if (hasLinks(step)) return section("Its links", muted("None is on this page."));
  const last = lifeOf(partition).at(-1);
  return section(
    "Its links",
    muted("The history does not keep those of this window."),
    hasLinks(last.step) &&
      html("a", { href: groupAddress(last) }, `See them on ${data.steps[last.step]}`),
  );
}

export function groupView(group, findingPlace) {
  const findings = findingsOf(group);
  const opened = findings.find(({ place }) => place === findingPlace);
  const inside = hasLinks(group.step) && group.members.length > 0 && degreesInside(group.members);
  const degree =
    inside && countColumn("links inside", ({ row }) => inside.get(row), { field: "links_inside" });
  const members = group.members.toSorted((a, b) =>
    inside ? degree.value(b) - degree.value(a) : 0,
  );
  const known = memberColumns(members, degree);
  const columns = [
    ...identityColumns(),
    { ...communityColumn(), isHidden: !isCore(group) },
    ...known,
  ];
  const by = opened && known.find(({ attribute }) => attribute === opened.attribute);
  const changes = isCore(group) || isHistory() ? [] : changesOf(group);
  const fileName = [
    groupName(group),
    data.steps.length > 1 && `${data.axis} ${data.steps[group.step]}`,
  ];
  return [
    groupHeader(group),
    isHistory() && !isCore(group) && lifeSection(group),
    changes.length > 0 && section("Since the previous result", changesTable(changes)),
    html(
      "div",
      { class: "beside" },
      html(
        "div",
        {},
        findings.length > 0 && section("Its findings", findingCards(findings, 2, opened)),
        !isCore(group) && sharedSection(group),
      ),
      inside ? linksSection(members, inside, known, opened ?? findings[0]) : noLinksSection(group),
      relatedSection(group),
    ),
    section(
      "Its members",
      liveTable(fileName.filter(Boolean).join(" "), columns, members, {
        first: 50,
        by: (by?.isFlag || (by?.isNumber && !by.isCode)) && by,
        direction: opened?.value === "low" ? 1 : -1,
      }),
    ),
  ];
}

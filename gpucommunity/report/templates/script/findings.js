// Findings, as cards that open their community or core.

import { groupAddress } from "./addresses.js";
import { data, remembered, rowsOf } from "./data.js";
import { divisionAt, isCore, isHistory } from "./divisions.js";
import { bar, html, moreButton, refill } from "./dom.js";
import { counted, groupName, printable, rounded } from "./words.js";

const allFindings = remembered(() =>
  rowsOf(data.findings).map((finding, place) => ({ ...finding, place })),
);

/** Return the findings with each that recurs in a history once, in its strongest window. */
export function distinctFindings() {
  const firsts = new Map();
  for (const finding of allFindings()) {
    const { partition, core, side, attribute, value } = finding;
    const key = JSON.stringify([partition, core, side, attribute, value]);
    if (firsts.has(key)) firsts.get(key).nRepeats++;
    else firsts.set(key, { ...finding, nRepeats: 0 });
  }
  return [...firsts.values()];
}

/** Return a group's own findings, and for a community those of its cores too. */
export const findingsOf = (group) =>
  allFindings().filter(
    ({ step, partition, core }) =>
      step === group.step && (isCore(group) ? core === group.core : partition === group.partition),
  );

function findingCard(finding, isOpen) {
  const { step, partition, share, rest, lift, p_value: p } = finding;
  const { cores, communities } = divisionAt(step);
  const isHeld = isCore(finding) ? cores.has(finding.core) : communities.has(partition);
  const href = isHeld && groupAddress(finding, { finding: finding.place });
  const evidence = [
    share != null && `${rounded(lift)} times the overall rate`,
    p ? `p = ${p < 0.001 ? p.toExponential(0) : p.toPrecision(1)}` : "p < 1e-300",
    finding.nRepeats > 0 && `also in ${counted(finding.nRepeats, "other window")}`,
    !isHeld && "its members are not on this page",
  ];
  return html(
    href ? "a" : "div",
    { class: "card", href, "aria-current": isOpen },
    html(
      "strong",
      {},
      groupName(finding),
      isCore(finding) && ` in ${data.nouns[0]} ${partition}`,
      isHistory() && `, ${data.steps[step]}`,
    ),
    html("div", {}, printable(finding.text)),
    share != null && [bar(share), bar(rest)],
    html("div", { class: "muted" }, evidence.filter(Boolean).join("; ")),
  );
}

export function findingCards(findings, first, open) {
  const list = html("ul", { class: "cards" });
  const item = (finding) => html("li", {}, findingCard(finding, finding === open));
  const show = (count) => refill(list, findings.slice(0, count).map(item));
  return [list, moreButton(findings.length, first, show)];
}

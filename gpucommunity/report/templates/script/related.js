// The groups that one can step to from a community or a core.

import { communityLink, coreLink } from "./addresses.js";
import { commonest, data } from "./data.js";
import { communityOf, hasLinks, isCore, isHistory } from "./divisions.js";
import { html, moreButton, refill, section } from "./dom.js";
import { linksLeaving } from "./graph.js";
import { communityName, counted } from "./words.js";

/** Return a chip for each distinct number, with how many `units` it stands for. */
function chips(title, numbers, unit, link) {
  const counts = commonest(numbers);
  const row = html("div", { class: "row" });
  const chip = ([number, count]) => {
    const element = link(number);
    element.classList.add("chip");
    element.append(" ", html("span", { class: "muted" }, counted(count, unit)));
    return element;
  };
  const more = moreButton(counts.length, 6, (count) =>
    refill(row, counts.slice(0, count).map(chip)),
  );
  const button = html("div", { class: "row", hidden: more.hidden }, more);
  return counts.length > 0 && html("div", { class: "related" }, html("h3", {}, title), row, button);
}

export function relatedSection(group) {
  const { step, members } = group;
  const communityAt = (at) => (number) => communityLink(at, number, communityName(number));
  const spread = (title, at) =>
    at in data.steps &&
    chips(
      title,
      members.map(({ row }) => communityOf(row, at)),
      "member",
      communityAt(at),
    );
  const cores = members.map(({ core }) => core).filter((core) => core >= 0);
  const parts = [
    isCore(group)
      ? spread("Part of", step)
      : chips("Cores", cores, "member", (core) => coreLink(step, core, `Core ${core}`)),
    hasLinks(step) && chips("Neighbours", linksLeaving(group), "link", communityAt(step)),
    spread(isHistory() ? "Where they were a window earlier" : "A level down", step - 1),
    spread(isHistory() ? "Where they are a window later" : "A level up", step + 1),
  ];
  return parts.some(Boolean) && section("Step to", parts);
}

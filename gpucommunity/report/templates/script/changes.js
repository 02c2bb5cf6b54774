// What became of communities: their events, and their sizes through time.

import { communityLink, groupAddress } from "./addresses.js";
import { colourOfNumber } from "./colours.js";
import { communityColumn, countColumn, scoreColumn } from "./columns.js";
import { data, rowsOf } from "./data.js";
import { isHistory, lifeOf } from "./divisions.js";
import { html, muted, section } from "./dom.js";
import { liveTable } from "./table.js";
import { counted, whole } from "./words.js";

const MOST_NUMBERED = 14;

/** Return the changes in all windows of a history, or at one level since a previous result. */
export const changesAround = (step) =>
  (isHistory() ? rowsOf(data.events) : rowsOf(data.events, "step", step))
    .filter(({ event }) => event !== "continued")
    .sort((a, b) => b.step - a.step || b.shared - a.shared);

export const changesOf = ({ step, partition }) =>
  changesAround(step).filter((event) => [event.previous, event.partition].includes(partition));

function previousLink(number, { step }) {
  const before = isHistory() && lifeOf(number).findLast((then) => then.step < step);
  return before ? communityLink(before.step, number) : String(number);
}

export function changesTable(events) {
  const columns = [
    isHistory() && { name: "window", value: (event) => event.window },
    { name: "event", value: ({ event }) => event },
    { ...communityColumn("from", "previous"), cell: previousLink },
    communityColumn("to"),
    countColumn("shared", (event) => event.shared),
    scoreColumn("confidence"),
  ];
  return liveTable("changes", columns.filter(Boolean), events);
}

/** Return a bar for each window that has a community, each of which opens it there. */
export function lifeSection(community) {
  const life = new Map(lifeOf(community.partition).map((then) => [then.step, then]));
  const largest = [...life.values()].reduce((most, { size }) => Math.max(most, size), 0);
  const column = (window, step) => {
    const then = life.get(step);
    const title = `${window}: ${then ? counted(then.size, "member") : "absent"}`;
    const size = data.steps.length <= MOST_NUMBERED && then && whole(then.size);
    return html(
      "a",
      {
        href: then && groupAddress(then),
        title,
        tabindex: -1,
        "aria-current": step === community.step,
        style: `--share:${(100 * (then?.size ?? 0)) / largest}%`,
      },
      size,
    );
  };
  const style = `--fill:${colourOfNumber(community.partition)}`;
  const changes = changesOf(community);
  return section(
    "Through time",
    muted(
      `It is in ${whole(life.size)} of ${counted(data.steps.length, "window")}, `,
      `with up to ${counted(largest, "member")}. A bar opens its window.`,
    ),
    html("div", { class: "timeline", style }, data.steps.map(column)),
    html(
      "div",
      { class: "row muted" },
      html("span", {}, data.steps[0]),
      html("span", { class: "last" }, data.steps.at(-1)),
    ),
    changes.length > 0 && changesTable(changes),
  );
}

// Each view has an address after the #, so that Back, bookmarks and new tabs work.

import { data } from "./data.js";
import { colourOfNumber } from "./colours.js";
import { divisionAt } from "./divisions.js";
import { dot, html } from "./dom.js";

export const address = (parts) => `#${new URLSearchParams(parts)}`;

export const groupAddress = ({ step, core, partition }, more = {}) =>
  address({ step, ...(core >= 0 ? { core } : { community: partition }), ...more });

export const vertexAddress = ({ step, row }) => address({ step, vertex: row });

/** Return the parts of the present address. All but `search` are numbers. */
export function currentAddress() {
  const { search, ...given } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const parts = Object.fromEntries(Object.entries(given).map(([name, text]) => [name, +text]));
  return { ...parts, search, step: parts.step in data.steps ? parts.step : data.start };
}

/** Return a community's number in its colour: a link, if the page holds it at that step. */
export function communityLink(step, partition, text = partition) {
  const isHeld = divisionAt(step).communities.has(partition);
  const href = isHeld && groupAddress({ step, partition });
  return html(href ? "a" : "span", { href }, dot(colourOfNumber(partition)), text);
}

export const coreLink = (step, core, text = core) =>
  html("a", { href: groupAddress({ step, core }) }, text);

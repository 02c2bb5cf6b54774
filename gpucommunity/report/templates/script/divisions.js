// Who is in which community and core, at each step: a level, or a window.

import { data, remembered, rowsOf } from "./data.js";

export const divisionAt = remembered((step) => {
  const groups = (table, key) =>
    new Map(rowsOf(table, "step", step).map((group) => [group[key], { ...group, members: [] }]));
  const communities = groups(data.communities, "partition");
  const cores = groups(data.cores, "core");
  const members = rowsOf(data.members, "step", step);
  const byRow = new Map();
  for (const member of members) {
    byRow.set(member.row, member);
    communities.get(member.partition)?.members.push(member);
    cores.get(member.core)?.members.push(member);
  }
  return { communities, cores, members, byRow };
});

export const isHistory = () => data.axis === "window";

/** A history keeps the links of its last window at most. */
export const hasLinks = (step) => !isHistory() || divisionAt(step).members[0]?.degree != null;

export const isCore = (group) => group.core >= 0;

/** Return the community that a vertex is in at a step, if any. */
export const communityOf = (row, step) => divisionAt(step).byRow.get(row)?.partition;

/** Return a lasting community's row in each window that has it. */
export const lifeOf = remembered((partition) => rowsOf(data.communities, "partition", partition));

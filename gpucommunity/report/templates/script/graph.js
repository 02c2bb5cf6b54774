// The links between vertices, and between communities.

import { data, remembered } from "./data.js";
import { divisionAt } from "./divisions.js";

/** Vertex `row` has the edges `edges[offsets[row]]` up to `edges[offsets[row + 1]]`. */
const incidence = remembered(() => {
  const ends = [data.edges.source, data.edges.destination];
  const offsets = new Int32Array(data.vertices.vertex.length + 1);
  for (const end of ends) end.forEach((row) => offsets[row]++);
  for (let row = 1; row < offsets.length; row++) offsets[row] += offsets[row - 1];
  const edges = new Int32Array(offsets.at(-1));
  for (const end of ends) end.forEach((row, edge) => (edges[--offsets[row]] = edge));
  return { offsets, edges };
});

export function neighboursOf(row) {
  const { offsets, edges } = incidence();
  const { source, destination, weight } = data.edges;
  return Array.from(edges.subarray(offsets[row], offsets[row + 1]), (edge) => ({
    row: source[edge] === row ? destination[edge] : source[edge],
    weight: weight[edge],
  }));
}

/** Return the links among some members, as `[first, second, weight]` by place in the list. */
export function linksAmong(members) {
  const places = new Map(members.map((member, place) => [member.row, place]));
  return members.flatMap((member, place) =>
    neighboursOf(member.row)
      .filter(({ row }) => places.get(row) > place)
      .map(({ row, weight }) => [place, places.get(row), weight]),
  );
}

/** Return each member's number of links to the others, by row. */
export function degreesInside(members) {
  const rows = new Set(members.map((member) => member.row));
  const inside = (row) => neighboursOf(row).filter((other) => rows.has(other.row)).length;
  return new Map([...rows].map((row) => [row, inside(row)]));
}

/** Return so many members: the first, and then always the one with most links to those taken. */
export function closelyLinked(members, most) {
  const waiting = new Map(members.map((member) => [member.row, { member, pull: 0 }]));
  const taken = [];
  while (taken.length < most && waiting.size) {
    let next = null;
    for (const each of waiting.values()) if (!next || each.pull > next.pull) next = each;
    waiting.delete(next.member.row);
    taken.push(next.member);
    for (const { row } of neighboursOf(next.member.row))
      if (waiting.has(row)) waiting.get(row).pull++;
  }
  return taken;
}

/** Return the community at the far end of each link that leaves a group. */
export function linksLeaving(group) {
  const { byRow } = divisionAt(group.step);
  const rows = new Set(group.members.map((member) => member.row));
  return group.members.flatMap((member) =>
    neighboursOf(member.row)
      .filter(({ row }) => !rows.has(row))
      .map(({ row }) => byRow.get(row)?.partition),
  );
}

/** Return each community's few heaviest links to the others, for their sizes. */
export function strongestLinks(communities, few = 2) {
  const places = new Int32Array(data.vertices.vertex.length).fill(-1);
  communities.forEach((each, place) => each.members.forEach(({ row }) => (places[row] = place)));
  const weights = communities.map(() => new Float64Array(communities.length));
  const { source, destination, weight } = data.edges;
  for (let edge = 0; edge < weight.length; edge++) {
    const first = places[source[edge]];
    const second = places[destination[edge]];
    if (first < 0 || second < 0 || first === second) continue;
    weights[first][second] = weights[second][first] += weight[edge];
  }
  const pull = ([, second, total]) => total / Math.sqrt(communities[second].size);
  return weights.flatMap((totals, first) =>
    Array.from(totals, (total, second) => [first, second, total])
      .filter(pull)
      .sort((a, b) => pull(b) - pull(a))
      .slice(0, few),
  );
}

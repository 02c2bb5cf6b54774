// Where the marks of a drawing go. Links are `[first, second]`, and nothing is random.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const ROUNDS = 30;

/** Return all shortest paths. Shared neighbours shorten a link, and crowded ends lengthen it. */
function pathLengths(n, links) {
  const near = Array.from({ length: n }, (_, mark) => new Set([mark]));
  for (const [a, b] of links) {
    near[a].add(b);
    near[b].add(a);
  }
  const lengths = near.map(() => new Float32Array(n).fill(Infinity));
  for (const [a, b] of links) {
    let shared = 0;
    for (const mark of near[a]) shared += near[b].has(mark);
    const jaccard = shared / (near[a].size + near[b].size - shared);
    const room = Math.min(near[a].size, near[b].size) ** 0.4 / 2;
    lengths[a][b] = lengths[b][a] = room * (1 - 0.45 * jaccard);
  }
  lengths.forEach((onward, via) => {
    for (const from of lengths) {
      const lead = from[via];
      for (let to = 0; to < n; to++) if (lead + onward[to] < from[to]) from[to] = lead + onward[to];
    }
  });
  // Parts that no path joins lie near enough to share the page.
  const longest = Math.max(...lengths.map((from) => Math.max(1, ...from.filter(Number.isFinite))));
  return lengths.map((from) =>
    from.map((length) => (length < Infinity ? length : 0.6 * longest + 0.5)),
  );
}

/** Move two marks a `share` of the way to lying `length` apart. */
function nudge(a, b, length, share) {
  const x = a.x - b.x || 1e-3;
  const y = a.y - b.y || 1e-3;
  const move = (share * (1 - length / Math.sqrt(x * x + y * y))) / 2;
  a.x -= move * x;
  a.y -= move * y;
  b.x += move * x;
  b.y += move * y;
}

/** Zheng, Pawar and Goodman, "Graph Drawing by Stochastic Gradient Descent", in a fixed order. */
export function placeMarks(n, links) {
  const lengths = pathLengths(n, links);
  const places = lengths.map((_, at) => ({
    x: Math.sqrt(at) * Math.cos(at * GOLDEN_ANGLE),
    y: Math.sqrt(at) * Math.sin(at * GOLDEN_ANGLE),
  }));
  for (let round = 0; round < ROUNDS; round++) {
    const pace = 30 * (0.002 / 30) ** (round / ROUNDS);
    for (let gap = 1; gap < n; gap++) {
      for (let a = 0; a + gap < n; a++) {
        const length = lengths[a][a + gap];
        nudge(places[a], places[a + gap], length, Math.min(pace / length ** 2, 1));
      }
    }
  }
  return places;
}

/** Return the places stretched over a box, and pushed apart until discs of these radii are clear. */
export function fitted(places, radii, width, height) {
  const discs = places.map((place, at) => ({ ...place, radius: radii[at] }));
  const margin = Math.max(...radii) + 16;
  const stretch = () => {
    for (const [axis, room] of [
      ["x", width],
      ["y", height],
    ]) {
      const values = discs.map((disc) => disc[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const share = (value) => (high > low ? (value - low) / (high - low) : 0.5);
      for (const disc of discs) disc[axis] = margin + share(disc[axis]) * (room - 2 * margin);
    }
  };
  for (let round = 0; round < ROUNDS; round++) {
    stretch();
    discs.forEach((a, at) => {
      for (let other = 0; other < at; other++) {
        const b = discs[other];
        const least = a.radius + b.radius + 3;
        if ((a.x - b.x) ** 2 + (a.y - b.y) ** 2 < least ** 2) nudge(a, b, least, 1);
      }
    });
  }
  return discs;
}

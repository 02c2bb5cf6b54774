// The tables that the page carries. `PageData` in _data.py says what they hold.

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

export const data = await unpack(document.getElementById("data").textContent);

/** Return as objects the rows of a table in which one column has this value, or all its rows. */
export function rowsOf(table, column, value) {
  const names = Object.keys(table ?? {});
  const rows = [];
  table?.[column ?? names[0]]?.forEach((each, at) => {
    if (column && each !== value) return;
    const row = {};
    for (const name of names) row[name] = table[name][at];
    rows.push(row);
  });
  return rows;
}

/** Return a function of one argument that works out each answer once. */
export function remembered(work) {
  const answers = new Map();
  return (key) => (answers.has(key) ? answers : answers.set(key, work(key))).get(key);
}

/** Return each distinct value with its count, the commonest first. Gaps are left out. */
export function commonest(values) {
  const counts = new Map();
  for (const value of values) if (value != null) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

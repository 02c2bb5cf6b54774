// Numbers and names, as the page writes them.

import { data } from "./data.js";

const UNSEEN = /[\p{C}\p{Zl}\p{Zp}]/gu;
const WHOLE = new Intl.NumberFormat("en");
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** Escape the characters that would go unseen or turn text around, and cut a long text short. */
export function printable(value, longest = 300) {
  const escape = (letter) => `\\u${letter.codePointAt(0).toString(16).padStart(4, "0")}`;
  const letters = [...String(value).slice(0, 2 * longest + 2)];
  const end = letters.length > longest ? "\u2026" : "";
  return letters.slice(0, longest).join("").replace(UNSEEN, escape) + end;
}

export function shown(value, longest) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return value == null ? "\u2013" : printable(value, longest);
}

export const whole = (number) => WHOLE.format(number);

export const rounded = (number) =>
  Math.abs(number) < 100 ? ROUNDED.format(number) : whole(Math.round(number));

export const counted = (count, one, many = `${one}s`) =>
  `${whole(count)} ${count === 1 ? one : many}`;

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export const vertexName = (row, longest) =>
  printable(data.vertices.name?.[row] || data.vertices.vertex[row], longest);

export const communityName = (number) => `${capitalised(data.nouns[0])} ${number}`;

export const groupName = ({ core, partition }) =>
  core >= 0 ? `Core ${core}` : communityName(partition);

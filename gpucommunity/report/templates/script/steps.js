// Choosing a level or a window.

import { address } from "./addresses.js";
import { data } from "./data.js";
import { isHistory } from "./divisions.js";
import { choice, html, muted } from "./dom.js";
import { capitalised } from "./words.js";

const DOUBTS = {
  weak: "The structure here is weak: other runs draw other boundaries.",
  none: "No structure was found here beyond chance. Do not rely on these communities.",
};

/** Return the controls to move among some `steps`, each of which has an `addressAt`. */
export function stepper(step, steps, addressAt) {
  if (steps.length < 2) return null;
  const place = steps.indexOf(step);
  const go = (to) => to in steps && location.assign(addressAt(steps[to]));
  const button = (id, text, to) =>
    html("button", { id, onclick: () => go(to), "aria-disabled": !(to in steps) }, text);
  const [label, back, onward] = isHistory()
    ? ["Window", "Earlier", "Later"]
    : ["Level", "Finer", "Coarser"];
  return html(
    "div",
    { class: "row" },
    choice(
      label,
      steps.map((each) => data.steps[each]),
      place,
      go,
      "step",
    ),
    button("step-back", back, place - 1),
    button("step-onward", onward, place + 1),
  );
}

export function doubtAbout(step) {
  const doubt = DOUBTS[data.verdicts[step]];
  return doubt && html("p", { class: "notice" }, doubt);
}

/** Return the way back to the overview, with the step if there is more than one. */
export const trail = (step) =>
  muted(
    html("a", { href: address({ step }) }, "Overview"),
    data.steps.length > 1 && ` / ${capitalised(data.axis)} ${data.steps[step]}`,
  );

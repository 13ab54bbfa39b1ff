// A figure's key: a sample of each mark, and what the mark means.

import { shade } from "./drawing.js";
import { add, report } from "./elements.js";
import { precise } from "./numbers.js";

// Each of `kinds` is a class in figure.css, less its prefix.
export function mark(kinds, fill = "", ...contents) {
  const classes = kinds.split(" ").map((kind) => `mark-${kind}`);
  const sample = add(null, "span", { class: `mark ${classes.join(" ")}` }, ...contents);
  sample.style.background = fill;
  return sample;
}

export const ramp = (from, to) =>
  mark("ramp", `linear-gradient(90deg, ${shade(from, 1).fill}, ${shade(to, 1).fill})`);

// The shades of `shade(value, limit)`.
export const signedRamp = (limit) =>
  limit ? [precise(-limit), ramp(-1, 0), "0", ramp(0, 1), precise(limit)] : ["0"];

// Each entry is a list of marks and words.
export function key(parent, ...entries) {
  const line = add(parent, "div", { class: "key" });
  report(line, ...entries);
  return line;
}

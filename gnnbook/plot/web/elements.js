// What all explorable figures share: elements and controls.
// Text goes in through append and textContent, so a node's name is never markup.

import { format } from "./numbers.js";

const SVG_TAGS = new Set(["svg", "g", "circle", "line", "path", "text"]);

export function add(parent, tag, attributes = {}, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  element.append(...children);
  parent?.append(element);
  return element;
}

export function symbol(letter, index) {
  return add(null, "span", {}, add(null, "i", {}, letter), add(null, "sub", {}, index));
}

// `meaning` turns the slider's position into the number that it stands for.
export function slider(parent, label, range, onChange, meaning = (value) => value) {
  const row = add(parent, "label", { class: "slider" });
  add(row, "span", {}, label);
  const input = add(row, "input", { type: "range", ...range });
  const shown = add(row, "span", { "aria-hidden": true });
  const set = (value) => {
    input.value = value;
    shown.textContent = format(meaning(input.valueAsNumber));
    input.setAttribute("aria-valuetext", shown.textContent);
  };
  set(input.value);
  input.addEventListener("input", () => {
    set(input.value);
    onChange();
  });
  return { row, set, value: () => input.valueAsNumber };
}

export function button(parent, label, onPress, attributes = {}) {
  const element = add(parent, "button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onPress);
  return element;
}

const ARROWS = new Map([
  ["ArrowUp", [-1, 0]],
  ["ArrowDown", [1, 0]],
  ["ArrowLeft", [0, -1]],
  ["ArrowRight", [0, 1]],
]);

// How far a key moves down and right, if it is an arrow that is not part of a shortcut.
export const arrow = ({ key, altKey, ctrlKey, metaKey }) =>
  altKey || ctrlKey || metaKey ? undefined : ARROWS.get(key);

// The arrows lead from each of `items` to the next and the previous, and tell `onMove`.
export function chain(items, onMove) {
  items.forEach((item, n) => {
    item.addEventListener("keydown", (event) => {
      const way = arrow(event);
      if (!way) return;
      event.preventDefault();
      const next = (n + way[0] + way[1] + items.length) % items.length;
      items[next].focus();
      onMove?.(next);
    });
  });
}

export const output = (value, write = format) => add(null, "output", {}, write(value));

// A line of findings. Each is a list of texts and elements, and is never broken up.
export function report(line, ...findings) {
  line.replaceChildren(
    ...findings.map((parts) => add(null, "span", { class: "finding" }, ...parts)),
  );
}

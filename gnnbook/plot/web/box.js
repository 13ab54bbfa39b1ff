// A box for a number. The figure follows the typing, and keeps the old number for as long
// as the text is none. A browser's own number box drops the signs that it does not know.

import { add, arrow } from "./elements.js";
import { numberIn, spelt, stepped, unfinished } from "./typed.js";

// `refuse` is told the text that was not read, and the number that stays.
export function numberBox(parent, label, onChange, refuse) {
  const input = add(parent, "input", {
    type: "text",
    role: "spinbutton",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    "aria-label": label,
  });
  let value;
  let old = null; // the number before this edit, while one is under way

  function show(number) {
    value = number;
    input.setAttribute("aria-valuenow", value);
    if (old !== null) return;
    input.value = spelt(value);
    input.removeAttribute("aria-invalid");
  }

  function settle(number) {
    old = null;
    onChange(number);
  }

  function finish() {
    if (old === null) return;
    const text = input.value;
    settle(value);
    if (numberIn(text) === null) refuse(text, spelt(value));
  }

  // To replace the whole text is to begin a new edit.
  input.addEventListener("beforeinput", (event) => {
    const selected = input.selectionEnd - input.selectionStart;
    if (selected === input.value.length && !event.isComposing) old = value;
  });
  input.addEventListener("input", () => {
    old ??= value;
    const number = numberIn(input.value);
    const wrong = number === null && !unfinished(input.value);
    input.setAttribute("aria-invalid", wrong);
    onChange(number ?? old);
    if (wrong) refuse(input.value, spelt(old));
  });
  input.addEventListener("blur", finish);
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") finish();
    if (event.key === "Escape") settle(old ?? value);
    const [down] = arrow(event) ?? [];
    if (!down) return;
    event.preventDefault();
    settle(stepped(value, -down));
  });
  return { input, show };
}

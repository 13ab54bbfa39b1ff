// The explorer's table: the matrix, whose entries toggle edges, the features and the results.

import { numberBox } from "./box.js";
import { shade } from "./drawing.js";
import { add, arrow, button } from "./elements.js";
import { format, precise } from "./numbers.js";
import { textWidth } from "./placing.js";
import { speaker } from "./words.js";

export function matrixTable(parent, names, onToggle, onFeature) {
  const say = speaker(parent);
  const frame = add(parent, "div", { class: "matrix" });
  const long = names.some((name) => textWidth(name) > 30);
  const table = add(add(frame, "div", { class: "scroll" }), "table", {
    class: long ? "long-names" : "",
  });
  const refusal = add(frame, "div", { class: "refusal", role: "alert" });
  const top = add(table, "tr");
  const corner = add(top, "th", { class: "symbol" });
  for (const name of names) {
    add(top, "th", { scope: "col", title: name }, add(null, "span", {}, name));
  }
  add(top, "th", { class: "symbol", scope: "col" }, "x");
  const results = add(top, "th", { class: "symbol", scope: "col" });
  const rows = names.map((name, i) => {
    const row = add(table, "tr");
    add(row, "th", { scope: "row", title: name }, name);
    const cells = names.map((_, j) => entry(add(row, "td"), i, j));
    const box = numberBox(
      add(row, "td"),
      say("feature of {}", name),
      (value) => onFeature(i, value),
      (text, old) => refuse(row, text, old),
    );
    box.input.addEventListener("keydown", (event) => {
      if (event.key === "ArrowLeft" && box.input.selectionEnd === 0) {
        move(event, i, names.length);
      }
    });
    return { row, cells, box, result: add(row, "td", { class: "result" }) };
  });

  // The matrix is one stop for the Tab key, and the arrows move within it.
  let stop = table.querySelector("button");
  if (stop) stop.tabIndex = 0;

  function entry(parent, i, j) {
    if (i === j) {
      const title = say("The step sets the diagonal.");
      return add(parent, "span", { class: "entry", title });
    }
    const title = say("edge from {} to {}", names[j], names[i]);
    const toggle = () => {
      cell.focus(); // which Safari does not do on a click
      onToggle(i, j);
    };
    const cell = button(parent, "", toggle, { class: "entry", title, tabindex: -1 });
    cell.addEventListener("keydown", (event) => move(event, i, j));
    cell.addEventListener("focus", () => {
      stop.tabIndex = -1;
      stop = cell;
      stop.tabIndex = 0;
    });
    return cell;
  }

  // Over the diagonal, and on the right into the features.
  function move(event, i, j) {
    const way = arrow(event);
    if (!way) return;
    event.preventDefault();
    const by = i + way[0] === j + way[1] ? 2 : 1;
    const [row, column] = [rows[i + by * way[0]], j + by * way[1]];
    (column === names.length ? row.box.input : row?.cells[column])?.focus();
  }

  // It floats under its row, since to make room would move what is about to be tapped.
  function refuse(row, text, old) {
    const shown = text.length > 20 ? `${text.slice(0, 20)}…` : text;
    refusal.textContent = say(
      "Cannot read “{}”, so {} stays. Try −2.5 or 1/2.",
      shown,
      old,
    );
    const below = row.getBoundingClientRect().bottom;
    refusal.style.top = `${below - frame.getBoundingClientRect().top}px`;
  }

  function show(symbols, w, x, h, focus) {
    [corner.textContent, results.textContent] = symbols;
    refusal.textContent = "";
    const limit = 1.7 * Math.max(1, ...w.flat());
    rows.forEach(({ row, cells, box, result }, i) => {
      row.className = i === focus ? "focus" : "";
      cells.forEach((cell, j) => {
        cell.textContent = format(w[i][j] ?? 0);
        cell.classList.toggle("absent", w[i][j] === null);
        if (i !== j) cell.setAttribute("aria-pressed", w[i][j] !== null);
        cell.style.background = shade(w[i][j] ?? 0, limit).fill;
      });
      box.show(x[i]);
      result.textContent = precise(h[i]);
    });
    const widest = (texts) =>
      `${Math.max(...texts.map((text) => textWidth(text, "bold 12.5px")))}px`;
    table.style.setProperty("--x", widest(rows.map(({ box }) => box.input.value)));
    table.style.setProperty("--h", widest(h.map((value) => precise(value))));
  }

  return { show };
}

// One round of aggregation: the graph, the matrix and one node's sum, side by side.

import { drawGraph, shade } from "./drawing.js";
import {
  add,
  button,
  format,
  output,
  report,
  slider,
  sum,
  symbol,
  times,
} from "./elements.js";
import { attention, normalized, withLoops } from "./steps.js";
import { say } from "./words.js";

const STEPS = ["sum", "self-loops", "mean", "symmetric", "attention", "multi-head"];
const MATRICES = ["A", "Ã", "M", "S", "α", "α"];
const RESULTS = ["h", "h", "h", "h", "h′", "h′"]; // with attention, h is the input
const [MEAN, SYMMETRIC, ATTENTION, MULTI_HEAD] = [2, 3, 4, 5];

export function build(root, state) {
  const { names, x } = state;
  const a = structuredClone(state.a);
  let { step, focus } = state;

  const chooser = add(root, "div", { class: "buttons" });
  const choices = STEPS.map((name, n) =>
    button(chooser, `${n + 1}. ${say(name)}`, () => {
      step = n;
      update();
    }),
  );
  const body = add(root, "div", { class: "heads" });
  const heads = [1, -1].map((sign, k) => head(k, sign));
  const combined = add(root, "div", {
    class: "equation combined",
    "aria-live": "polite",
  });

  function pick(i) {
    focus = i;
    update();
  }

  function toggle(i, j) {
    a[i][j] = a[i][j] === null ? (state.a[i][j] ?? 1) : null;
    if (state.undirected) a[j][i] = a[i][j];
    update();
  }

  function head(k, sign) {
    const panel = add(body, "div", { class: "head" });
    const title = add(panel, "div", { class: "title" }, say("head {}", k));
    const views = add(panel, "div", { class: "pair" });
    const drawing = drawGraph(views, state, pick);
    const table = matrixTable(add(views, "div", { class: "scroll" }));
    const controls = add(panel, "div", { class: "sliders" });
    const range = { min: -2, max: 2, step: 0.1 };
    const sliders = [
      slider(controls, symbol("a", "r"), { ...range, value: -0.5 * sign }, update),
      slider(controls, symbol("a", "s"), { ...range, value: sign }, update),
    ];
    const equation = add(panel, "div", { class: "equation", "aria-live": "polite" });
    return { panel, title, drawing, table, controls, sliders, equation };
  }

  function matrixTable(parent) {
    const table = add(parent, "table");
    const top = add(table, "tr");
    const corner = add(top, "th", { class: "symbol" });
    for (const name of names) add(top, "th", { scope: "col", title: name }, name);
    add(top, "th", { class: "symbol", scope: "col" }, "x");
    const results = add(top, "th", { class: "symbol", scope: "col" });
    const rows = names.map((name, i) => {
      const row = add(table, "tr");
      add(row, "th", { scope: "row", title: name }, name);
      const cells = names.map((other, j) => {
        const cell = button(add(row, "td"), "", () => toggle(i, j));
        cell.title = say("edge from {} to {}", other, name);
        cell.disabled = i === j;
        return cell;
      });
      const options = {
        type: "number",
        step: "any",
        "aria-label": say("feature of {}", name),
      };
      const input = add(add(row, "td"), "input", options);
      input.addEventListener("input", () => {
        if (!Number.isFinite(input.valueAsNumber)) return; // still being typed
        x[i] = input.valueAsNumber;
        update(input);
      });
      input.addEventListener("blur", () => update());
      return { row, cells, input, result: add(row, "td", { class: "result" }) };
    });
    return { corner, results, rows };
  }

  function weightsOf({ sliders }) {
    if (step === 0) return a;
    const looped = withLoops(a);
    if (step === MEAN) return normalized(looped, -1, 0);
    if (step === SYMMETRIC) return normalized(looped, -0.5, -0.5);
    if (step < ATTENTION) return looped;
    return attention(looped, x, ...sliders.map((control) => control.value()));
  }

  function showGraph({ drawing }, w) {
    drawing.clearEdges();
    const largest = Math.max(1, ...w[focus]);
    names.forEach((_, i) => {
      names.forEach((_, j) => {
        if (w[i][j] === null || (j === focus && i !== focus && w[j][i] !== null))
          return;
        const heard = {
          heard: true,
          width: 1 + (2.5 * w[i][j]) / largest,
          label: format(w[i][j]),
        };
        drawing.edge(j, i, i === focus ? heard : {});
      });
      const role = i === focus ? "receiver" : w[focus][i] === null ? "" : "sender";
      drawing.paint(i, { role, tag: format(x[i]), picked: i === focus });
    });
  }

  function showMatrix({ table }, w, h, typing) {
    table.corner.textContent = MATRICES[step];
    table.results.textContent = RESULTS[step];
    const limit = 1.7 * Math.max(1, ...w.flat());
    table.rows.forEach(({ row, cells, input, result }, i) => {
      row.className = i === focus ? "focus" : "";
      cells.forEach((cell, j) => {
        cell.textContent = format(w[i][j] ?? 0);
        cell.setAttribute("aria-pressed", w[i][j] !== null);
        cell.style.background = shade(w[i][j] ?? 0, limit).fill;
      });
      if (input !== typing) input.value = x[i];
      result.textContent = format(h[i]);
    });
  }

  function showEquation({ equation }, w, h) {
    const looped = withLoops(a);
    const degree = looped.map((row) => format(sum(row)));
    const weight = (j) => {
      const edge = format(looped[focus][j]);
      if (step === MEAN) return `${edge}/${degree[focus]}`;
      if (step === SYMMETRIC) return `${edge}/√(${degree[focus]}·${degree[j]})`;
      return format(w[focus][j]);
    };
    const value = (j) => (x[j] < 0 ? `(${format(x[j])})` : format(x[j]));
    const senders = [...names.keys()].filter((j) => w[focus][j] !== null);
    equation.replaceChildren(symbol(RESULTS[step], names[focus]), " = ");
    senders.forEach((j, n) => {
      add(
        equation,
        "span",
        { class: "term" },
        add(null, "b", {}, weight(j)),
        ` × ${value(j)}`,
      );
      equation.append(n + 1 < senders.length ? " + " : " = ");
    });
    equation.append(output(h[focus]));
  }

  function update(typing) {
    const several = step === MULTI_HEAD;
    body.classList.toggle("several", several);
    choices.forEach((choice, n) => {
      choice.setAttribute("aria-pressed", n === step);
    });
    const results = heads.map((one, k) => {
      one.panel.hidden = k > 0 && !several;
      one.title.hidden = !several;
      one.controls.hidden = step < ATTENTION;
      const w = weightsOf(one);
      const h = times(w, x);
      showGraph(one, w);
      showMatrix(one, w, h, typing);
      showEquation(one, w, h);
      return h[focus];
    });
    combined.hidden = !several;
    report(
      combined,
      [say("concatenated: "), "(", output(results[0]), ", ", output(results[1]), ")"],
      [say("averaged: "), output(sum(results) / 2)],
    );
  }

  update();
}

// One round of aggregation: the graph, the matrix and one node's sum, side by side.

import { drawGraph, edgesOf } from "./drawing.js";
import { add, button, chain, output, report, slider, symbol } from "./elements.js";
import { key, mark, ramp } from "./key.js";
import { matrixTable } from "./matrix.js";
import { dot, equals, format, precise, read, same, sum, times } from "./numbers.js";
import { attention, normalized, withLoops } from "./steps.js";
import { speaker } from "./words.js";

const STEPS = ["sum", "self-loops", "mean", "symmetric", "attention", "multi-head"];
const MATRICES = ["A", "Ã", "M", "S", "α", "α"];
const RESULTS = ["h", "h", "h", "h", "h′", "h′"]; // with attention, h is the input
const [MEAN, SYMMETRIC, ATTENTION, MULTI_HEAD] = [2, 3, 4, 5];

export function build(root, state) {
  const say = speaker(root);
  const { names, x } = state;
  const a = structuredClone(state.a);
  let { step, focus } = state;
  let inView = 0; // a narrow screen has room for one head's graph and matrix

  const chooser = add(root, "div", { class: "buttons" });
  const choices = STEPS.map((name, n) =>
    button(chooser, `${n + 1}. ${say(name)}`, () => choose(n)),
  );
  chain(choices, choose);
  const body = add(root, "div", { class: "heads" });
  const heads = [1, -1].map((sign, k) => head(k, sign));
  const combined = add(body, "div", {
    class: "equation combined",
    "aria-live": "polite",
  });

  key(
    root,
    [mark("disc receiver"), say("receiver")],
    [mark("disc sender"), say("sender")],
    [mark("weight", "", "→"), say("edge weight")],
    [say("number beside a node: its feature"), " ", add(null, "i", {}, "x")],
    [mark("frame"), say("receiver's row")],
    [ramp(0, 0.6), say("edge weight, from column to row")],
    [mark("toggle"), say("adds or removes an edge")],
  );

  function choose(n) {
    step = n;
    update();
  }

  function view(k) {
    inView = k;
    update();
  }

  function setFeature(i, value) {
    x[i] = value;
    update();
  }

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
    const table = matrixTable(views, names, toggle, setFeature);
    const controls = add(panel, "div", { class: "controls" });
    const viewer = button(controls, say("head {}", k), () => view(k));
    const track = add(controls, "div", { class: "sliders" });
    const sliders = Object.entries({ r: -0.5 * sign, s: sign }).map(([end, value]) => {
      const range = { min: -2, max: 2, step: 0.1, value };
      return slider(track, symbol("a", end), range, () => view(k));
    });
    const equation = add(panel, "div", { class: "equation", "aria-live": "polite" });
    return { panel, title, drawing, table, controls, viewer, sliders, equation };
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
    names.forEach((_, i) => {
      const role = i === focus ? "receiver" : w[focus][i] === null ? "" : "sender";
      drawing.paint(i, { role, tag: precise(x[i]), picked: i === focus });
    });
    const largest = Math.max(1, ...w[focus]);
    drawing.connect(
      edgesOf(w, state.undirected, focus).map((edge) => {
        const weight = edge.to === focus ? w[focus][edge.from] : null;
        if (weight === null) return edge;
        return { ...edge, width: 1 + (2.5 * weight) / largest, label: format(weight) };
      }),
    );
  }

  // The receiver's terms as they are shown, and what a reader would add them up to.
  function termsOf(w, decimals) {
    const looped = withLoops(a);
    const degree = looped.map((row) => precise(sum(row), decimals));
    const weight = (j) => {
      const [edge, own, other] = [
        precise(looped[focus][j], decimals),
        degree[focus],
        degree[j],
      ];
      // A degree of 0 gives a weight of 0, and no fraction.
      if (step === MEAN && own !== "0")
        return [`${edge}/${own}`, read(edge) / read(own)];
      if (step === SYMMETRIC && own !== "0" && other !== "0") {
        const root = Math.sqrt(read(own) * read(other));
        return [`${edge}/√(${own}·${other})`, read(edge) / root];
      }
      const text = format(w[focus][j], decimals);
      return [text, read(text)];
    };
    const senders = [...names.keys()].filter((j) => w[focus][j] !== null);
    const weights = senders.map(weight);
    const values = senders.map((j) => precise(x[j], decimals));
    const terms = values.map((value, n) =>
      add(
        null,
        "span",
        { class: "term" },
        add(null, "b", {}, weights[n][0]),
        ` × ${read(value) < 0 ? `(${value})` : value}`,
      ),
    );
    return {
      terms,
      total: dot(
        weights.map(([, number]) => number),
        values.map(read),
      ),
    };
  }

  function showEquation({ equation }, w, h) {
    const result = h[focus];
    let { terms, total } = termsOf(w, 2);
    // Two decimals of a weight are too few if its feature is large.
    for (let decimals = 3; decimals < 16; decimals++) {
      if (Math.abs(total - result) <= 0.02 * Math.abs(result)) break;
      ({ terms, total } = termsOf(w, decimals));
    }
    equation.replaceChildren(
      symbol(RESULTS[step], names[focus]),
      equals(result, total),
    );
    terms.forEach((term, n) => {
      const last = n + 1 === terms.length;
      equation.append(term, last ? equals(total, read(precise(result))) : " + ");
    });
    equation.append(output(result, precise));
  }

  function showCombined(results) {
    const [first, second] = results.map((result) => output(result, precise));
    const mean = output(dot([0.5, 0.5], results), precise);
    const byHand = sum([first, second].map((shown) => read(shown.textContent))) / 2;
    const exact = same(byHand, read(mean.textContent));
    report(
      combined,
      [say("concatenated: "), "(", first, ", ", second, ")"],
      [say("averaged: "), exact ? "" : "≈ ", mean],
    );
  }

  function update() {
    const several = step === MULTI_HEAD;
    body.classList.toggle("several", several);
    choices.forEach((choice, n) => {
      choice.setAttribute("aria-pressed", n === step);
    });
    heads[1].panel.hidden = !several;
    const results = heads.slice(0, several ? 2 : 1).map((one, k) => {
      one.panel.classList.toggle("aside", several && k !== inView);
      one.viewer.setAttribute("aria-pressed", k === inView);
      one.title.hidden = one.viewer.hidden = !several;
      one.controls.hidden = step < ATTENTION;
      const w = weightsOf(one);
      const h = times(w, x);
      showGraph(one, w);
      one.table.show([MATRICES[step], RESULTS[step]], w, x, h, focus);
      showEquation(one, w, h);
      return h[focus];
    });
    combined.hidden = !several;
    if (several) showCombined(results);
  }

  update();
}

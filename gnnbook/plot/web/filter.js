// A spectral filter whose response is set at five frequencies, and straight between.

import { plainGraph, shade } from "./drawing.js";
import { add, button, output, report, slider } from "./elements.js";
import { key, mark, signedRamp } from "./key.js";
import { sum, times } from "./numbers.js";
import { speaker } from "./words.js";

const KNOTS = [0, 0.5, 1, 1.5, 2];
const PRESETS = {
  "low-pass": [1, 0, 0, 0, 0],
  "1 − λ/2": [1, 0.75, 0.5, 0.25, 0],
  "band-pass": [0, 0, 1, 0, 0],
  "high-pass": [0, 0, 0, 1, 1],
  "all-pass": [1, 1, 1, 1, 1],
};

export function build(root, state) {
  const say = speaker(root);
  const { names, x, frequencies, patterns } = state; // one pattern in each row
  const amounts = times(patterns, x);
  const limit = Math.max(...x.map(Math.abs));

  const views = add(root, "div", { class: "pair filter" });
  const presets = add(views, "div", { class: "buttons" });
  const controls = add(views, "div", { class: "sliders stacked" });
  const knobs = KNOTS.map((knot, n) => {
    const range = { min: 0, max: 1, step: 0.05, value: PRESETS["low-pass"][n] };
    return slider(controls, `g(${knot})`, range, update);
  });
  const choices = Object.entries(PRESETS).map(([name, values]) => {
    const choice = button(presets, say(name), () => {
      for (const [n, knob] of knobs.entries()) knob.set(values[n]);
      update();
    });
    return { choice, values };
  });
  const spectrum = add(views, "div", { class: "spectrum" });
  const chart = add(spectrum, "svg", {
    viewBox: "0 0 340 160",
    role: "img",
    "aria-label": say("The response, and the amount of each frequency"),
  });
  key(
    spectrum,
    [mark("line"), say("response"), " g(λ)"],
    [say("amount: "), mark("bar"), say("before"), mark("bar kept"), say("after")],
    [say("λ: frequency")],
  );
  const before = plainGraph(views, "signal", state);
  const after = plainGraph(views, "filtered", state);
  key(root, [say("value: "), ...signedRamp(limit)]);
  const readout = add(root, "div", { class: "equation", "aria-live": "polite" });

  function response(frequency) {
    const n = Math.min(Math.max(Math.floor(2 * frequency), 0), KNOTS.length - 2);
    const share = 2 * frequency - n;
    return (1 - share) * knobs[n].value() + share * knobs[n + 1].value();
  }

  function showChart(kept) {
    const across = (frequency) => 20 + 145 * frequency;
    const up = (share) => 135 - 120 * share;
    const tallest = Math.max(...amounts.map(Math.abs)) || 1;
    chart.replaceChildren();
    add(chart, "path", { class: "edge", d: "M20 135H310" });
    for (const [values, kind] of [
      [amounts, "edge"],
      [kept, "edge heard"],
    ]) {
      values.forEach((amount, m) => {
        const d = `M${across(frequencies[m])} 135V${up(Math.abs(amount) / tallest)}`;
        add(chart, "path", { class: kind, d, "stroke-width": 2.5 });
      });
    }
    const corners = KNOTS.map((knot) => `${across(knot)} ${up(response(knot))}`);
    add(chart, "path", { class: "response", d: `M${corners.join("L")}` });
    for (const knot of KNOTS) add(chart, "text", { x: across(knot), y: 149 }, knot);
    add(chart, "text", { x: 328, y: 135 }, "λ");
  }

  function update() {
    for (const { choice, values } of choices) {
      const chosen = knobs.every((knob, n) => knob.value() === values[n]);
      choice.setAttribute("aria-pressed", chosen);
    }
    const kept = amounts.map((amount, m) => amount * response(frequencies[m]));
    const h = names.map((_, i) =>
      sum(kept.map((amount, m) => amount * patterns[m][i])),
    );
    showChart(kept);
    names.forEach((_, i) => {
      before.paint(i, shade(x[i], limit));
      after.paint(i, shade(h[i], limit));
    });
    const roughness = (parts) =>
      sum(parts.map((amount, m) => frequencies[m] * amount ** 2));
    report(
      readout,
      [say("roughness: "), output(roughness(amounts)), " → ", output(roughness(kept))],
      [
        say("filtered values: "),
        output(Math.min(...h)),
        say(" to "),
        output(Math.max(...h)),
      ],
    );
  }

  update();
}

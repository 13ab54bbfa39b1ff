// An embedding of two columns, epoch by epoch.

import { drawGraph } from "./drawing.js";
import { add, output, report, slider } from "./elements.js";
import { key, mark } from "./key.js";
import { format } from "./numbers.js";
import { speaker } from "./words.js";

const PARTS = { train: "training {}", val: "validation {}", test: "test {}" };
const SCORES = { auc: "AUC", r2: "R²", rmse: "RMSE", mae: "MAE" };

// A curve's name in words, such as "validation loss" for val_loss, and how to write it.
function described(name, values, say) {
  const [first, ...rest] = name.split("_");
  const hasPart = Object.hasOwn(PARTS, first) && rest.length > 0;
  const score = (hasPart ? rest : [first, ...rest]).join(" ");
  const words = Object.hasOwn(SCORES, score) ? SCORES[score] : say(score);
  const share = score === "accuracy" && values.every((value) => value <= 1);
  return {
    label: say("{}: ", hasPart ? say(PARTS[first], words) : words),
    write: share ? (value) => `${format(100 * value, 1)}%` : format,
    values,
  };
}

export function build(root, state) {
  const say = speaker(root);
  const { frames, colours, classes, marked, edges, history, size, radius } = state;
  const controls = add(root, "div", { class: "sliders" });
  const epoch = slider(
    controls,
    "epoch",
    { min: 1, max: frames.length, value: 1 },
    update,
  );
  const drawing = drawGraph(add(root, "div", { class: "square" }), {
    ...state,
    points: frames[0].map(() => [0, 0]),
  });
  const readout = add(root, "div", { class: "equation" });
  const curves = Object.entries(history).map((curve) => described(...curve, say));
  key(
    root,
    ...classes.map(([fill, label]) => [
      mark("disc", fill),
      label === null ? say("no label") : say("class {}", label),
    ]),
    ...(marked.length ? [[mark("disc heavy", "white"), say("trained on")]] : []),
    [say("position: the node's embedding")],
  );

  // One scale for all epochs, so that movement on the screen is real movement.
  const reach = frames.flat(2).reduce((most, v) => Math.max(most, Math.abs(v)), 1e-9);
  const scale = (size[0] / 2 - 2 * radius) / reach;

  for (const i of marked) drawing.raise(i);

  function update() {
    const now = epoch.value() - 1;
    frames[now].forEach(([u, v], i) => {
      drawing.move(i, [size[0] / 2 + scale * u, size[1] / 2 - scale * v]);
      drawing.paint(i, { ...colours[i], picked: marked.includes(i) });
    });
    drawing.connect(edges.map(([from, to]) => ({ from, to, width: 0.6 })));
    report(
      readout,
      ...curves.map(({ label, write, values }) => [label, output(values[now], write)]),
    );
  }

  update();
}

// What one node can see after some layers, and what averaging leaves of the values.

import { plainGraph, shade } from "./drawing.js";
import { add, output, report, slider, symbol } from "./elements.js";
import { key, mark, signedRamp } from "./key.js";
import { equals, format, read, times } from "./numbers.js";
import { normalized, withLoops } from "./steps.js";
import { speaker } from "./words.js";

export function build(root, state) {
  const say = speaker(root);
  const { names, x, most } = state;
  const mean = normalized(withLoops(state.a), -1, 0);
  const limit = Math.max(...x.map(Math.abs));

  const views = add(root, "div", { class: "pair layers" });
  const controls = add(views, "div", { class: "sliders" });
  const layers = slider(
    controls,
    say("layers"),
    { min: 0, max: most, value: state.layers },
    update,
  );
  // Easier to hit with a finger than a small circle.
  const chosen = add(
    add(controls, "label", { class: "choice" }, say("node"), " "),
    "select",
  );
  for (const name of names) add(chosen, "option", {}, name);
  chosen.selectedIndex = state.focus;
  chosen.addEventListener("change", update);

  function pick(i) {
    chosen.selectedIndex = i;
    update();
  }

  const field = plainGraph(views, "receptive field", state, pick);
  const values = plainGraph(views, "values", state, pick);
  key(
    field.panel,
    [mark("disc receiver heavy"), say("picked node")],
    [mark("disc sender"), say("in view")],
    [mark("disc"), say("out of view")],
  );
  key(values.panel, [say("value: "), ...signedRamp(limit)]);
  const readout = add(root, "div", { class: "equation", "aria-live": "polite" });

  function update() {
    const focus = chosen.selectedIndex;
    let h = x;
    let seen = names.map((_, i) => i === focus);
    for (let layer = 0; layer < layers.value(); layer++) {
      h = times(mean, h);
      const before = seen;
      seen = names.map((_, j) => before.some((yes, i) => yes && mean[i][j] !== null));
    }
    names.forEach((_, i) => {
      const picked = i === focus;
      field.paint(i, { role: picked ? "receiver" : seen[i] ? "sender" : "", picked });
      values.paint(i, { ...shade(h[i], limit), picked });
    });
    report(
      readout,
      [
        say("nodes in view: "),
        output(seen.filter(Boolean).length),
        ` / ${names.length}`,
      ],
      [
        symbol("h", names[focus]),
        equals(h[focus], read(format(h[focus]))),
        output(h[focus]),
      ],
      [
        say("all values: "),
        output(Math.min(...h)),
        say(" to "),
        output(Math.max(...h)),
      ],
    );
  }

  update();
}

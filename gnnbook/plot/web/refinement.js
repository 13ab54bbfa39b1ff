// Colour refinement on two graphs that share one palette, and whose edges can change.

import { drawGraph } from "./drawing.js";
import { add, slider } from "./elements.js";
import { key, mark } from "./key.js";
import { speaker } from "./words.js";

const letter = (colour) => String.fromCharCode(65 + colour);
const ascending = (values) => [...values].sort((a, b) => a - b);

// One round. When a colour splits, its first node keeps it, so that little flickers.
function refined(graphs, colours) {
  const given = new Map();
  let fresh = Math.max(...colours.flat()) + 1;
  return colours.map((old, side) =>
    old.map((own, i) => {
      const heard = ascending([...graphs[side][i]].map((j) => old[j]));
      const signature = `${own}: ${heard}`;
      if (!given.has(signature)) {
        given.set(signature, [...given.values()].includes(own) ? fresh++ : own);
      }
      return given.get(signature);
    }),
  );
}

function verdictOn(rounds, say) {
  const apart = rounds.findIndex(([a, b]) => `${ascending(a)}` !== `${ascending(b)}`);
  if (apart >= 0) return say("Told apart at round {}.", apart);
  const stable = rounds.length > 1 && `${rounds.at(-1)}` === `${rounds.at(-2)}`;
  return say(
    stable ? "Never told apart: the colours are stable." : "Not told apart yet.",
  );
}

export function build(root, { graphs, palette }) {
  const say = speaker(root);
  const neighbours = graphs.map((g) => g.neighbours.map((row) => new Set(row)));
  let held = null; // the first end of the edge that is being toggled

  const controls = add(root, "div", { class: "sliders" });
  // While their counts agree, graphs of N nodes share at most N colours, so the verdict
  // is in by round N.
  const most = Math.max(...graphs.map((graph) => graph.names.length));
  const round = slider(controls, say("round"), { min: 0, max: most, value: 0 }, update);

  const views = add(root, "div", { class: "sides" });
  const sides = graphs.map((graph, side) => {
    const label = say(side ? "second graph" : "first graph");
    const panel = add(views, "div", { role: "group", "aria-label": label });
    const drawing = drawGraph(panel, graph, (i) => pick(side, i), null);
    graph.outside.forEach(([x, y], i) => {
      const place = { x, y, class: "name", "aria-hidden": true };
      add(drawing.svg, "text", place, graph.captions[i]);
    });
    const nodes = panel.querySelectorAll(".node");
    // Easier to hit with a finger than the circle that is seen.
    for (const node of nodes) add(node, "circle", { class: "reach", r: 30 });
    return { drawing, nodes, counts: add(panel, "div", { class: "counts" }) };
  });
  const verdict = add(root, "div", {
    class: "equation verdict",
    "aria-live": "polite",
  });
  key(
    root,
    [mark("disc letter", palette[0].fill, "A"), say("a colour, with its letter")],
    [mark("plain", "", "2 ×"), say("nodes of that colour")],
    [mark("boxed", "", "2 ×"), say("the other graph has more or fewer")],
  );
  const hint = add(root, "div", { class: "hint", "aria-live": "polite" });

  function pick(side, i) {
    if (held?.side !== side) {
      held = { side, i };
    } else {
      const [graph, j] = [neighbours[side], held.i];
      const change = graph[i].has(j) ? "delete" : "add";
      if (i !== j) {
        graph[i][change](j);
        graph[j][change](i);
      }
      held = null;
    }
    update();
  }

  function update() {
    const rounds = [graphs.map((graph) => graph.names.map(() => 0))];
    while (rounds.length <= round.value()) {
      rounds.push(refined(neighbours, rounds.at(-1)));
    }
    const colours = rounds.at(-1);
    const count = (side, colour) => colours[side].filter((c) => c === colour).length;
    sides.forEach(({ drawing, nodes, counts }, side) => {
      colours[side].forEach((colour, i) => {
        const picked = held?.side === side && held.i === i;
        drawing.paint(i, { ...palette[colour], text: letter(colour), picked });
        const { names } = graphs[side];
        const others = ascending(neighbours[side][i]).map((j) => names[j]);
        nodes[i].setAttribute(
          "aria-description",
          say("colour {}, neighbours: {}", letter(colour), others.join(", ")),
        );
      });
      drawing.connect(
        neighbours[side].flatMap((others, from) =>
          [...others].filter((to) => from < to).map((to) => ({ from, to, width: 2 })),
        ),
      );
      counts.replaceChildren();
      for (const colour of ascending(new Set(colours[side]))) {
        const { fill, dark } = palette[colour];
        const style = `background: ${fill}; color: ${dark ? "white" : "inherit"}`;
        const unequal = count(0, colour) !== count(1, colour);
        add(
          counts,
          "span",
          { class: unequal ? "count unequal" : "count" },
          `${count(side, colour)} × `,
          add(null, "b", { style }, letter(colour)),
        );
      }
    });
    verdict.textContent = verdictOn(rounds, say);
    hint.replaceChildren(
      ...(held
        ? [mark("disc held"), say("Now pick the other end.")]
        : [say("Pick two nodes to add or remove an edge.")]),
    );
  }

  update();
}

// A graph as SVG. The nodes are made once, so that the keyboard's focus stays on them.

import { add, chain } from "./elements.js";
import { beside, directions, sheet, textWidth } from "./placing.js";
import { link, loop } from "./strokes.js";
import { speaker } from "./words.js";

const GREEN = [17, 119, 51];
const PURPLE = [94, 79, 162];

export function shade(value, limit) {
  const strength = Math.min(Math.abs(value) / (limit || 1), 1);
  const mixed = (value < 0 ? GREEN : PURPLE).map((c) => 255 + strength * (c - 255));
  return { fill: `rgb(${mixed.map(Math.round)})`, dark: strength > 0.78 };
}

// Both ends are kept, since names often differ only in one of them.
function shortened(name) {
  const letters = [...name];
  let text = name;
  for (let keep = 8; keep > 0 && textWidth(text) > 76; keep--) {
    text = [...letters.slice(0, keep), "…", ...letters.slice(-keep)].join("");
  }
  return text;
}

// `onMove` hears of the node that an arrow key has led to. By default, that picks it.
export function drawGraph(parent, layout, onPick, onMove = onPick) {
  const { names, points, size, radius } = layout;
  const say = speaker(parent);
  const svg = add(parent, "svg", { viewBox: `0 0 ${size.join(" ")}`, role: "group" });
  svg.style.setProperty("--height", `${size[1]}px`);
  const strokes = add(svg, "g");
  const nodes = names.map((name, i) => {
    const node = add(svg, "g", { class: "node", transform: `translate(${points[i]})` });
    const circle = add(node, "circle", { r: radius });
    const label = add(node, "text", {}, shortened(name));
    const tag = add(node, "text", { class: "tag" });
    if (onPick) {
      node.setAttribute("role", "button");
      node.setAttribute("tabindex", i ? -1 : 0);
      node.addEventListener("keyup", () => stopAt(i));
      node.setAttribute("aria-label", say("node {}", name));
      node.addEventListener("click", () => onPick(i));
      node.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        onPick(i);
      });
    }
    const inside = textWidth(name) < 2 * radius - 1;
    return { node, circle, label, tag, inside };
  });
  const weights = add(svg, "g", { class: "weights" });

  if (onPick) {
    chain(
      nodes.map(({ node }) => node),
      onMove,
    );
  }

  // The drawing is one stop for the Tab key.
  function stopAt(i) {
    for (const [j, { node }] of nodes.entries()) node.tabIndex = i === j ? 0 : -1;
  }

  // Replaces all edges. Labels then move out of their way, so paint first.
  function connect(edges) {
    strokes.replaceChildren();
    weights.replaceChildren();
    const discs = points.map((point) => [point, radius + 2]);
    const lines = [];
    const place = sheet(size, discs, lines);

    function write(text, font, spots, belonging, origin = [0, 0]) {
      const half = [textWidth(text.textContent, font) / 2 + 1, 8];
      const centres = spots.map((spot) => beside(...spot, half));
      const [x, y] = place(centres, half, belonging);
      text.setAttribute("x", x - origin[0]);
      text.setAttribute("y", y - origin[1]);
    }

    const layer = ({ from, to, label }) => 2 * (from === to) + Boolean(label);
    const labelled = [];
    for (const edge of [...edges].sort((a, b) => layer(a) - layer(b))) {
      const { from, to, heads = [], width = 1, label } = edge;
      const shape =
        from === to
          ? loop(layout, to, place, label ? labelled.flatMap(({ line }) => line) : [])
          : link(layout, from, to, heads);
      const kind = label ? "edge heard" : "edge";
      add(strokes, "path", { class: kind, "stroke-width": width, d: shape.path });
      shape.tips.forEach((tip, n) => {
        const heard = label && heads[n] === to;
        add(strokes, "path", { class: heard ? "tip heard" : "tip", d: `M${tip}Z` });
        discs.push(...tip.map((corner) => [corner, 1]));
      });
      lines.push(shape.line);
      if (label) labelled.push({ ...shape, from, label });
    }

    // Weights are read out in the matrix's order, and placed with least choice first.
    labelled.sort((a, b) => a.from - b.from);
    for (const edge of labelled) edge.text = add(weights, "text", {}, edge.label);
    labelled.sort((a, b) => a.spots.length - b.spots.length);
    for (const { line, spots, text } of labelled) {
      const rivals = labelled.flatMap((other) =>
        other.line === line ? [] : other.line,
      );
      write(text, "bold 13px", spots, { own: line, rivals });
    }
    for (const [part, degrees] of [
      ["tag", -90],
      ["label", 90],
    ]) {
      nodes.forEach((node, i) => {
        if (!node[part].textContent || (part === "label" && node.inside)) return;
        const spots = [3, 9, 16, 24].flatMap((gap) =>
          directions(degrees).map((way) => [points[i], way, radius + gap]),
        );
        const rivals = points.filter((_, j) => j !== i);
        node[part].classList.add("outside");
        write(node[part], "13px", spots, { own: [points[i]], rivals }, points[i]);
      });
    }
  }

  // `text` is shown inside the circle, in place of the node's name.
  function paint(i, { role = "", fill = "", tag = "", picked = false, dark, text }) {
    const { node, circle, label } = nodes[i];
    node.setAttribute("class", `node ${role} ${picked ? "picked" : ""}`);
    if (onPick) node.setAttribute("aria-pressed", picked);
    if (onPick && picked) stopAt(i);
    circle.style.fill = fill;
    if (text) [label.textContent, nodes[i].inside] = [text, true];
    label.style.fill = dark && nodes[i].inside ? "white" : "";
    nodes[i].tag.textContent = tag;
  }

  function move(i, point) {
    points[i] = point;
    nodes[i].node.setAttribute("transform", `translate(${point})`);
  }

  const raise = (i) => svg.append(nodes[i].node);
  return { svg, connect, paint, move, raise };
}

// One edge for each pair that `a` joins. It points at `focus`, if that receives by it.
export function edgesOf(a, undirected, focus) {
  const edges = [];
  for (const i of a.keys()) {
    for (let j = 0; j <= i; j++) {
      const [from, to] = j === focus ? [i, j] : [j, i];
      const receivers = [to, from].filter((end) => a[end][from + to - end] !== null);
      const heads = receivers.filter((end) => !undirected || end === focus);
      if (receivers.length) edges.push({ from, to, heads });
    }
  }
  return edges;
}

// A drawing under a heading, with all of its edges plain.
export function plainGraph(parent, title, state, onPick) {
  const panel = add(parent, "div", { class: "panel" });
  add(panel, "div", { class: "title" }, speaker(parent)(title));
  const drawing = drawGraph(panel, state, onPick);
  drawing.connect(edgesOf(state.a, state.undirected));
  return { ...drawing, panel };
}

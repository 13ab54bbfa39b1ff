// A Minesweeper board: the predicted chance of a mine in each cell, depth by depth.

import { shade } from "./drawing.js";
import { add, arrow, button, output, report, slider } from "./elements.js";
import { key, mark, ramp } from "./key.js";
import { sum } from "./numbers.js";
import { speaker } from "./words.js";

const clamp = (index, length) => Math.min(Math.max(index, 0), length - 1);

export function build(root, { frames, mines, clues }) {
  const say = speaker(root);
  const [rows, columns] = [mines.length, mines[0].length];
  let picked = [rows >> 1, columns >> 1];

  const chosen = slider(
    add(root, "div", { class: "sliders" }),
    say("depth"),
    { min: 0, max: frames.length - 1, value: 0 },
    update,
    (index) => frames[index].depth,
  );
  const score = add(root, "div", { class: "equation score", "aria-live": "polite" });
  const board = add(add(root, "div", { class: "window" }), "div", {
    class: "board",
    role: "group",
    "aria-label": say("board"),
    style: `--columns: ${columns}`,
  });
  const cells = mines.map((line, row) =>
    line.map((mine, column) => {
      const clue = clues[row][column];
      const place = say("row {}, column {}", row, column);
      return button(board, clue < 0 ? "" : clue, () => pick(row, column), {
        class: mine ? "mine" : "",
        "aria-label": `${place}, ${clue < 0 ? say("hidden") : say("clue {}", clue)}`,
      });
    }),
  );
  const field = add(board, "div", { class: "field" });
  const readout = add(root, "div", { class: "equation cell", "aria-live": "polite" });
  const likely = shade(0.6, 1).fill;
  key(
    root,
    [say("chance: "), "0", ramp(0, 1), "1"],
    [mark("cell mine"), say("mine")],
    [mark("cell", "", "2"), say("clue: mines around it")],
    [mark("cell mine flagged", likely), say("found: a mine, chance above 0.5")],
    [mark("cell flagged", likely), say("false alarm: no mine, chance above 0.5")],
    [mark("cell picked"), say("picked cell")],
    [mark("frame"), say("receptive field")],
    [mark("line dashed"), say("the field goes on beyond the picture")],
  );

  // The board is one stop for the Tab key, and the arrows move within it.
  board.addEventListener("keydown", (event) => {
    const way = arrow(event);
    if (!way) return;
    event.preventDefault();
    const [down, right] = way;
    pick(clamp(picked[0] + down, rows), clamp(picked[1] + right, columns));
  });

  function pick(row, column) {
    picked = [row, column];
    update();
    cells[row][column].focus();
  }

  function update() {
    const { depth, chances, flagged, found, alarms } = frames[chosen.value()];
    const [row, column] = picked;
    cells.forEach((line, r) => {
      line.forEach((cell, c) => {
        const { fill, dark } = shade(chances[r][c], 1);
        cell.style.background = fill;
        cell.style.color = dark ? "white" : "";
        cell.classList.toggle("flagged", flagged[r][c] === 1);
        cell.tabIndex = r === row && c === column ? 0 : -1;
        cell.setAttribute("aria-pressed", cell.tabIndex === 0);
      });
    });

    // Clockwise from the top, as in CSS. A side is dashed if the window cuts it short.
    const ends = [row - depth, column + depth, row + depth, column - depth];
    const shown = ends.map((end, side) => clamp(end, side % 2 ? columns : rows));
    const [top, right, bottom, left] = shown;
    field.style.gridArea = [top + 1, left + 1, bottom + 2, right + 2].join(" / ");
    field.style.borderStyle = ends
      .map((end, side) => (end === shown[side] ? "solid" : "dashed"))
      .join(" ");

    report(
      score,
      [say("mines found: "), output(found), ` / ${sum(mines.flat())}`],
      [say("false alarms: "), output(alarms)],
    );
    report(
      readout,
      [say("picked cell: "), say(mines[row][column] ? "mine" : "no mine")],
      [say("chance: "), add(null, "output", {}, chances[row][column].toFixed(3))],
    );
  }

  update();
}

// Balls in boxes side by side, as a film that can be paused and scrubbed.

import { add, button, slider } from "./elements.js";
import { key, mark } from "./key.js";
import { speaker } from "./words.js";

const FRAMES_PER_SECOND = 15;

// Each frame holds the change of every x and y, which takes fewer digits than they do.
function accumulate(changes) {
  const frames = [changes[0]];
  for (const change of changes.slice(1)) {
    frames.push(frames.at(-1).map((value, i) => value + change[i]));
  }
  return frames;
}

// `meanings` gives, for each phrase of the key, the colours that it explains.
export function build(root, { films, side, radius, colours, stride, meanings = {} }) {
  const say = speaker(root);
  const boxes = add(root, "div", { class: "boxes" });
  const scenes = Object.entries(films).map(([name, changes]) => {
    const title = add(null, "div", { class: "title" }, say(name));
    const box = add(add(boxes, "div", {}, title), "svg", {
      viewBox: `0 0 ${side} ${side}`,
      role: "img",
      "aria-label": say(name),
    });
    const balls = colours.map((fill) => add(box, "circle", { r: radius, fill }));
    return { balls, frames: accumulate(changes) };
  });
  const last = scenes[0].frames.length - 1;

  const controls = add(root, "div", { class: "buttons player" });
  const toggle = button(controls, "", () => (timer ? pause() : play()));
  const range = { min: 0, max: last, value: 0 };
  const frame = slider(controls, say("step"), range, pause, (n) => n * stride);
  let timer = null;
  key(
    root,
    ...Object.entries(meanings).map(([phrase, fills]) => [
      ...fills.map((fill) => mark("disc", fill)),
      say(phrase),
    ]),
  );

  // It plays once when it comes into view, unless the reader has asked for less motion.
  const onlooker = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && play(),
    { threshold: 0.6 },
  );

  function play() {
    onlooker.disconnect();
    if (frame.value() === last) frame.set(0);
    timer = setInterval(advance, 1000 / FRAMES_PER_SECOND);
    draw();
  }

  function pause() {
    onlooker.disconnect();
    clearInterval(timer);
    timer = null;
    draw();
  }

  function advance() {
    frame.set(frame.value() + 1);
    if (frame.value() === last || !boxes.isConnected) pause();
    else draw();
  }

  function draw() {
    toggle.textContent = say(timer ? "pause" : "play");
    for (const { balls, frames } of scenes) {
      const places = frames[frame.value()];
      balls.forEach((ball, i) => {
        ball.setAttribute("cx", places[2 * i]);
        ball.setAttribute("cy", side - places[2 * i + 1]);
      });
    }
  }

  draw();
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) onlooker.observe(boxes);
}

// Mouse and touch on the picture.
import { editCamera, focusAt, orbit, pan, zoom } from "./camera.js";
import { find, toast } from "./dom.js";
import { shown } from "./format.js";
import { call } from "./server.js";
import { select } from "./store.js";

const CLICK_REACH = 5; // pixels that a pointer may stray and still click
const frame = find("#frame");
const pointers = new Map();
let gesture = null;
let wheel = { time: -Infinity };

export function setTool(tool) {
  frame.classList.toggle("focusing", tool === "focus");
  for (const name of ["select", "focus"]) find(`[data-action=${name}]`).ariaPressed = name === tool;
}

function pick(event) {
  const box = frame.getBoundingClientRect();
  return call("pick", { x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height });
}

async function click(event) {
  const hit = await pick(event);
  if (!frame.classList.contains("focusing"))
    await (hit.object === null ? select(null) : select("object", hit.object, hit.material));
  else if (!hit.depth) toast("There is nothing to focus on there");
  else if (await focusAt(hit.depth)) toast(`Focused at ${shown(hit.depth)} m`);
}

// The middle of the pointers, and how far apart the first two are.
function grip() {
  const [a, b = a] = pointers.values();
  return {
    x: (a.clientX + b.clientX) / 2,
    y: (a.clientY + b.clientY) / 2,
    spread: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY),
  };
}

function press(event) {
  frame.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, event);
  if (pointers.size === 1) gesture = { isClick: event.button === 0, pans: event.button !== 0 || event.shiftKey };
  else gesture.isClick = false;
  gesture.grip = grip();
}

function move(event) {
  if (!pointers.has(event.pointerId)) return;
  pointers.set(event.pointerId, event);
  const [before, now] = [gesture.grip, grip()];
  if (gesture.isClick && Math.hypot(now.x - before.x, now.y - before.y) < CLICK_REACH) return;
  Object.assign(gesture, { isClick: false, grip: now });
  const height = frame.clientHeight;
  (gesture.pans || pointers.size > 1 ? pan : orbit)((now.x - before.x) / height, (now.y - before.y) / height, gesture);
  if (before.spread && now.spread) zoom(before.spread / now.spread, gesture);
}

function release(event) {
  if (!pointers.delete(event.pointerId)) return;
  if (pointers.size) gesture.grip = grip();
  else if (gesture.isClick && event.type === "pointerup") return click(event);
}

function turnWheel(event) {
  event.preventDefault();
  if (event.timeStamp - wheel.time > 400) wheel = {};
  wheel.time = event.timeStamp;
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
  zoom(Math.exp(pixels * (event.ctrlKey ? 0.008 : 0.0012)), wheel); // a touchpad's pinch comes with ctrlKey
}

async function setPivot(event) {
  const { point } = await pick(event);
  if (point) editCamera({ target: point });
}

export function startGestures() {
  Object.assign(frame, { onpointerdown: press, onpointermove: move, onpointerup: release, onpointercancel: release });
  Object.assign(frame, { ondblclick: setPivot, oncontextmenu: () => false });
  frame.addEventListener("wheel", turnWheel, { passive: false });
}

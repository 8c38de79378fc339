// What buttons and keys do, and the list of them.
import { frameBounds, goHome, lookFrom } from "./camera.js";
import { find, findAll, make } from "./dom.js";
import { chooseFiles, save } from "./files.js";
import { setTool } from "./gestures.js";
import { selectNeighbour, toggleVisible } from "./outliner.js";
import { call } from "./server.js";
import { stepOutput } from "./status.js";
import { redo, select, store, undo } from "./store.js";

const selectedObject = () => (store.selection?.target.group === "object" ? store.selection.target : null);

const ACTIONS = {
  select: { key: "V", help: "Click to select", run: () => setTool("select") },
  focus: { key: "D", help: "Click to focus, with depth of field", run: () => setTool("focus") },
  frame: {
    key: "F",
    help: "Frame the selection, or everything",
    run: async () => frameBounds((selectedObject()?.outcome ?? (await call("scene"))).bounds),
  },
  home: { key: "Home", help: "Back to the first view", run: goHome },
  front: { key: "1", help: "Look from the front", run: () => lookFrom([0, 0, 1]) },
  side: { key: "3", help: "Look from the right", run: () => lookFrom([1, 0, 0]) },
  top: { key: "7", help: "Look from above", run: () => lookFrom([0, 1, 0]) },
  next: { key: "Down", help: "Select the next in the list", run: () => selectNeighbour(1) },
  previous: { key: "Up", help: "Select the one before", run: () => selectNeighbour(-1) },
  deselect: { key: "Escape", help: "Select nothing", run: () => select(null) },
  hide: {
    key: "H",
    help: "Hide or show the selected object",
    run: () => selectedObject() && toggleVisible(selectedObject().number),
  },
  nextOutput: { key: "]", help: "Show the next surface output", run: () => stepOutput(1) },
  previousOutput: { key: "[", help: "Show the one before", run: () => stepOutput(-1) },
  panels: { key: "P", help: "Hide or show the panels", run: () => document.body.classList.toggle("bare") },
  search: { key: "/", help: "Search the controls", run: () => find("#search").focus() },
  undo: { key: "Ctrl+Z", help: "Undo", run: undo },
  redo: { key: "Ctrl+Shift+Z", help: "Redo", run: redo },
  open: { key: "Ctrl+O", help: "Open a model or an HDRI", run: () => chooseFiles() },
  png: { key: "Ctrl+S", help: "Save the picture", run: () => save("png") },
  json: { key: "Ctrl+Shift+S", help: "Save a scene file", run: () => save("json") },
  jpg: { run: () => save("jpg") },
  exr: { run: () => save("exr") },
  help: { key: "?", help: "Show this list", run: () => find("#help").showModal() },
};

const GESTURES = [
  { key: "Drag", help: "Orbit" },
  { key: "Right or Shift drag, two fingers", help: "Pan" },
  { key: "Wheel, pinch", help: "Zoom" },
  { key: "Double click", help: "Orbit around that point" },
];

function press(event) {
  const hasControl = event.ctrlKey || event.metaKey;
  if (find("#help").open || event.altKey) return;
  if (event.key === "Escape" && event.target.matches("input, select")) return event.target.blur();
  const isTyping = event.target.matches("input:is([type=text], [type=search])");
  const isAdjusting = event.target.matches("select") || (event.target.matches("input") && event.key.length > 1);
  if (hasControl ? isTyping && event.key.toLowerCase() === "z" : isTyping || isAdjusting) return;
  const name = event.key.length === 1 ? event.key.toUpperCase() : event.key.replace("Arrow", "");
  const key = hasControl ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${name}` : name;
  const action = Object.values(ACTIONS).find((candidate) => candidate.key === key);
  if (!action) return;
  event.preventDefault();
  action.run();
}

export function startActions() {
  for (const button of findAll("[data-action]")) button.onclick = ACTIONS[button.dataset.action].run;
  document.addEventListener("keydown", press);
  const listed = [...GESTURES, ...Object.values(ACTIONS).filter((action) => action.key)];
  find("#help dl").append(...listed.flatMap(({ key, help }) => [make("dt", {}, key), make("dd", {}, help)]));
  find("#help").onclick = () => find("#help").close();
}

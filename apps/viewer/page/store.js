// What the page knows of the scene, and the one way to change it.
//
// A target is what a group of controls changes: {group, number, values, loaded, outcome}. Events:
//   scene       the lists have changed      selection   something else is selected
//   values      of the given target         edit        the given target is about to change
//   history     a step can be undone        news        a status, and perhaps a picture, has come
import { toast } from "./dom.js";
import { titled } from "./format.js";
import { call } from "./server.js";

export const store = { tables: null, scene: null, selection: null, edits: 0, exposure: 0, done: [], undone: [] };
const targets = new Map();
const queue = [];
const listeners = {};
let sending = null;
let lastTurn = Promise.resolve();

export const on = (event, listener) => (listeners[event] ??= []).push(listener);
export const emit = (event, detail) => listeners[event]?.forEach((listener) => listener(detail));
export const single = (group) => targets.get(`${group}/0`);
export const isSettled = () => !sending;
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export function nameOf(group, number) {
  const item = store.scene[group][number];
  return item.name || `${titled(item.type ?? group)}${item.type ? " light" : ""} ${number}`;
}

// Controls and drags show an edit at once, and the next one builds on it.
function anticipate(target, changes) {
  Object.assign(target.values, changes);
  if (target.group === "camera" && changes.position && changes.target) Object.assign(target.outcome, changes);
}

function accept(group, number, answer) {
  const key = `${group}/${number}`;
  const target = targets.get(key) ?? { group, number };
  targets.set(key, Object.assign(target, answer, { confirmed: { ...answer.values } }));
  for (const waiting of queue) if (waiting.target === target) anticipate(target, waiting.changes);
  const item = store.scene?.[group]?.[number];
  for (const name in item) if (name in answer.values) item[name] = answer.values[name];
  emit("values", target);
  return target;
}

export const fetchTarget = async (group, number = 0) => accept(group, number, await call("values", { group, number }));

// Refreshing and selecting take several calls each, and must not overtake each other.
function inTurn(work) {
  const turn = lastTurn.then(work);
  lastTurn = turn.catch(() => {});
  return turn;
}

// An object comes with one of its materials.
async function fetchSelection(scene, group, number, material) {
  const selection = { target: await fetchTarget(group, number) };
  const own = scene[group][number].materials ?? [];
  if (own.length) selection.material = await fetchTarget("material", own.includes(material) ? material : own[0]);
  return selection;
}

export const select = (group, number, material) =>
  inTurn(async () => {
    store.selection = group && (await fetchSelection(store.scene, group, number, material));
    emit("selection");
  });

export const refresh = () =>
  inTurn(async () => {
    store.tables ??= await call("tables");
    const [scene, old] = [await call("scene"), store.scene];
    await Promise.all(["camera", "environment", "backdrop", "display", "render"].map((name) => fetchTarget(name)));
    const { group, number } = store.selection?.target ?? {};
    const item = scene[group]?.[number];
    const stays = item && scene.file === old.file && item.name === old[group][number].name;
    const selection = stays ? await fetchSelection(scene, group, number, store.selection.material?.number) : null;
    if (scene.loads !== old?.loads) store.done.length = store.undone.length = 0;
    Object.assign(store, { scene, selection, edits: scene.edits });
    for (const event of ["scene", "selection", "history"]) emit(event);
  });

function remember({ target, changes, gesture }, before) {
  let step = store.done.at(-1);
  if (step?.gesture !== gesture || step.target !== target)
    store.done.push((step = { target, gesture, before: {}, after: {} }));
  for (const name in changes) if (!(name in step.before)) step.before[name] = before[name];
  Object.assign(step.after, changes);
  store.undone.length = 0;
  emit("history");
}

async function sendOne(waiting) {
  const { group, number, confirmed } = waiting.target;
  try {
    const answer = await call("edit", { group, number, values: waiting.changes, loads: store.scene.loads });
    if (answer.edits === store.edits + 1) store.edits++;
    if (waiting.gesture) remember(waiting, confirmed);
    accept(group, number, answer);
    return true;
  } catch (error) {
    toast(error.message, "error");
    await fetchTarget(group, number).catch(() => accept(group, number, { values: confirmed }));
    return false;
  }
}

async function sendAll() {
  let hasSucceeded = true;
  while (queue.length) hasSucceeded = await sendOne(queue.shift());
  sending = null;
  return hasSucceeded;
}

// One edit is on its way at a time, and those that pile up behind it are merged. Edits with the same `gesture` are one
// step to undo; null makes none. Gives whether the last edit succeeded.
export function edit(target, changes, gesture = {}) {
  const last = queue.at(-1);
  if (last?.target === target && last.gesture === gesture) Object.assign(last.changes, changes);
  else queue.push({ target, changes: { ...changes }, gesture });
  anticipate(target, changes);
  emit("edit", target);
  return (sending ??= sendAll());
}

async function moveStep(from, to, side) {
  await sending;
  const step = from.pop();
  if (!step) return;
  to.push(step);
  edit(step.target, step[side], null);
  emit("history");
}

export const undo = () => moveStep(store.done, store.undone, "before");
export const redo = () => moveStep(store.undone, store.done, "after");

// `values` adds a light after the last, and null removes the last that was added.
export async function editLastLight(values) {
  const number = store.scene.light.length - (values ? 0 : 1);
  await call("edit", { group: "light", number, values });
  for (const list of ["done", "undone"])
    store[list] = store[list].filter((step) => step.target !== targets.get(`light/${number}`));
  await refresh();
  if (values) await select("light", number);
}

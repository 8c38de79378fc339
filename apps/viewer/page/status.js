// The bars above and below: what is open, and how far its picture has come.
import { banner, find, make } from "./dom.js";
import { counted, titled } from "./format.js";
import { call } from "./server.js";
import { on, store } from "./store.js";

const pictureTimes = [];
let wasLoading = false;

export function showPhase(phase) {
  Object.assign(find("#phase"), { textContent: titled(phase) }).dataset.phase = phase;
}

function pictureRate(hasPicture) {
  const now = performance.now();
  if (hasPicture) pictureTimes.push(now);
  while (pictureTimes[0] < now - 1000) pictureTimes.shift();
  return pictureTimes.length;
}

function showStatus({ status: { phase, loading, samples, seconds, progress, traced }, picture }) {
  if (loading || wasLoading) banner(loading && `${titled(loading.stage)}… ${Math.round(100 * loading.done)}%`);
  wasLoading = Boolean(loading);
  if (!traced) return;
  const rate = pictureRate(Boolean(picture));
  const effort =
    phase === "preview"
      ? `${counted(rate, "picture")} a second`
      : `${counted(Math.round(samples), "sample")} in ${seconds.toFixed(1)} s`;
  showPhase(phase);
  find("#figures").textContent = `${traced.join(" × ")} · ${effort}`;
  find("#progress").value = phase === "refining" ? progress : 0;
}

function showScene() {
  const { file, object, device, output } = store.scene;
  const triangles = object.reduce((sum, item) => sum + item.triangles, 0);
  document.title = file ? `${file} · Photic` : "Photic";
  find("#file").textContent = file;
  find("#machine").textContent = `${counted(object.length, "object")} · ${counted(triangles, "triangle")} · ${device}`;
  find("#welcome").hidden = Boolean(file);
  find("#viewport").classList.toggle("empty-scene", !file);
  const names = store.tables.render.find((row) => row.name === "aov").choices;
  const options = names
    .map((name, value) => make("option", { value }, titled(name)))
    .filter((_, i) => names[i] !== "cryptomatte");
  find("#output").replaceChildren(make("option", { value: -1 }, "Picture"), ...options);
  find("#output").value = output;
}

export function stepOutput(step) {
  const menu = find("#output");
  menu.selectedIndex = (menu.selectedIndex + step + menu.length) % menu.length;
  return call("show", { output: Number(menu.value) });
}

export function startStatus() {
  find("#output").onchange = () => stepOutput(0);
  on("scene", showScene);
  on("news", showStatus);
  on("history", () => {
    find("[data-action=undo]").disabled = !store.done.length;
    find("[data-action=redo]").disabled = !store.undone.length;
  });
}

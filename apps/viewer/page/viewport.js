// The picture: its size, its pixels, and the outline of what is selected.
import { find } from "./dom.js";
import { call } from "./server.js";
import { edit, isSame, isSettled, on, single, store } from "./store.js";

const MOST_PIXELS = 1.5e6; // up to which a dense screen gets more than one for each CSS pixel
const outline = find("#outline");
let sizing = null;
let aspect = 1;
let outlineVersion = 0;
let needsOutline = false;
let isResting = false;

export async function showPicture(jpeg) {
  const [canvas, bitmap] = [find("#picture"), await createImageBitmap(jpeg)];
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height)
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
}

function fitWindow() {
  let { clientWidth: width, clientHeight: height } = find("#viewport");
  if (!sizing || sizing === "fixed" || !width || !height || document.hidden) return;
  if (sizing === "fit") [width, height] = [Math.min(width, height * aspect), Math.min(height, width / aspect)];
  const density = Math.max(1, Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (width * height))));
  const size = [width, height].map((side) => Math.max(1, Math.round(side * density)));
  if (!isSame(size, single("render").values.size)) edit(single("render"), { size }, null);
}

export const getSizing = () => sizing;

// The picture can "fill" the window, "fit" in it with the shape of `size`, or have a "fixed" size.
export function setSizing(wanted, size = single("render").values.size) {
  [sizing, aspect] = [wanted, size[0] / size[1]];
  fitWindow();
}

function drawOutline({ size: [width, height], runs }) {
  Object.assign(outline, { width, height, hidden: false });
  const pen = outline.getContext("2d");
  const reach = Math.max(1, Math.round((1.5 * width) / outline.clientWidth));
  for (const [color, margin] of [
    ["#0005", reach + 1],
    ["#ffb347", reach],
  ]) {
    pen.fillStyle = color;
    for (const [x, y, count] of runs) pen.fillRect(x - margin, y - margin, count + 2 * margin, 1 + 2 * margin);
  }
  // Where the object runs out of the picture, the picture's edge closes its outline.
  pen.rect(reach, reach, width - 2 * reach, height - 2 * reach);
  pen.clip();
  for (const [x, y, count] of runs) pen.clearRect(x, y, count, 1);
}

// It takes a ray for each pixel, so it waits until nothing moves.
async function traceOutline() {
  if (!needsOutline || !isResting || !isSettled()) return;
  needsOutline = false;
  const version = outlineVersion;
  const cover = await call("cover", { object: store.selection.target.number });
  if (version === outlineVersion) drawOutline(cover);
}

function dropOutline() {
  outlineVersion++;
  outline.hidden = true;
  needsOutline = store.selection?.target.group === "object";
}

export function startViewport() {
  let loads = null;
  new ResizeObserver(fitWindow).observe(find("#viewport"));
  document.addEventListener("visibilitychange", fitWindow);
  on("scene", () => {
    const isByHand = sizing === "fixed";
    if (loads !== store.scene.loads && !isByHand) setSizing(store.scene.sizing, single("render").loaded.size);
    loads = store.scene.loads;
  });
  on("values", ({ group, values }) => {
    if (group === "render") find("#frame").style.setProperty("--aspect", values.size[0] / values.size[1]);
  });
  on("selection", () => {
    dropOutline();
    traceOutline();
  });
  on("edit", ({ group }) => {
    isResting = false;
    if (["camera", "object", "render"].includes(group)) dropOutline();
  });
  on("news", ({ status }) => {
    isResting = status.samples >= 1 && status.edits >= store.edits;
    traceOutline();
  });
}

// Starts the parts, and follows the program's news for as long as the page is open.
import { startActions } from "./actions.js";
import { banner, findAll, icon, toast } from "./dom.js";
import { startFiles } from "./files.js";
import { startGestures } from "./gestures.js";
import { startInspector } from "./inspector.js";
import { startOutliner } from "./outliner.js";
import { Offline, Refusal, newsAfter } from "./server.js";
import { showPhase, startStatus } from "./status.js";
import { emit, isSettled, refresh, store } from "./store.js";
import { showPicture, startViewport } from "./viewport.js";

const RETRY_MILLISECONDS = 500;
let serial = 0;

async function deliver(news) {
  if (news.picture) await showPicture(news.picture);
  for (const { level, text } of news.messages) if (serial || level === "notice") toast(text, level);
  serial = news.serial;
  store.exposure = news.status.exposure ?? 0;
  // Another page has edited the scene, or its file has changed.
  if (news.status.edits > store.edits && isSettled()) await refresh();
  emit("news", news);
}

// The next request is on its way while a picture is decoded.
async function follow() {
  await refresh();
  banner(null);
  for (let next = newsAfter(Math.max(0, serial - 1)); ; ) {
    const news = await next;
    next = newsAfter(news.serial);
    next.catch(() => {});
    await deliver(news);
  }
}

addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, "error");
  if (event.reason instanceof Refusal) event.preventDefault(); // only a fault of the page belongs in the console
});
for (const element of findAll("[data-icon]")) element.prepend(icon(element.dataset.icon));
for (const start of [
  startStatus,
  startViewport,
  startGestures,
  startOutliner,
  startInspector,
  startFiles,
  startActions,
])
  start();

for (;;) {
  await follow().catch((error) => banner(error instanceof Offline ? error.message : `${error.message}. Trying again…`));
  showPhase("offline");
  await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
}

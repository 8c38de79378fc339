// Files that come to the page, and files that leave it.
import { banner, find, make, toast } from "./dom.js";
import { fileName } from "./format.js";
import { RIVALS } from "./layout.js";
import { Refusal, call, callForFile, upload } from "./server.js";
import { edit, single, store } from "./store.js";

// In the order in which one of several files is taken for the main one.
const MODELS = [/\.(glb|gltf)$/i, /\.(obj|fbx|3mf|ply|stl)$/i, /\.json$/i];
const IMAGES = [/\.(hdr|exr|pfm)$/i, /\.(png|jpe?g|webp)$/i];

const firstOf = (patterns, names) => patterns.map((pattern) => names.find((name) => pattern.test(name))).find(Boolean);

async function useImage(group, drop, name) {
  const { file } = await call("offer", { drop, name });
  return edit(single(group), { ...RIVALS[`${group}.file`], file });
}

async function sendAndUse(files, drop, use) {
  for (const [i, [name, file]] of files.entries()) {
    banner(`Sending ${fileName(name)}${files.length > 1 ? ` (${i + 1} of ${files.length})` : ""}`);
    await upload(drop, name, file);
  }
  banner(null);
  return use();
}

// `files` holds pairs of a path and a File. An image goes to `group`, or else to the environment.
async function openFiles(files, group) {
  const names = files.map(([name]) => name).sort((a, b) => a.split("/").length - b.split("/").length);
  const model = group ? undefined : firstOf(MODELS, names);
  const name = model ?? firstOf(IMAGES, names);
  if (!name)
    throw new Refusal(
      "That is no model (glTF, OBJ, PLY, STL, 3MF, FBX), scene file or image (HDR, EXR, PFM, PNG, JPEG, WebP).",
    );
  if (!model) files = files.filter(([other]) => other === name);
  const { drop } = await call("drop", {
    files: files.length,
    bytes: files.reduce((sum, [, file]) => sum + file.size, 0),
  });
  let isUsed = false;
  try {
    isUsed = await sendAndUse(files, drop, () =>
      model ? call("open", { drop, name }) : useImage(group ?? "environment", drop, name),
    );
    if (isUsed) toast(`Opened ${fileName(name)}`);
  } finally {
    banner(null);
    if (!isUsed) await call("discard", { drop });
  }
}

export function chooseFiles(group) {
  const chooser = find("#chooser");
  chooser.onchange = () => {
    const files = [...chooser.files].map((file) => [file.name, file]);
    chooser.value = "";
    return openFiles(files, group);
  };
  chooser.click();
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const [reader, files] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; )
    for (const inner of batch) if (!inner.name.startsWith(".")) files.push(...(await filesIn(inner)));
  return files;
}

async function receive(event) {
  event.preventDefault();
  find("#drop-zone").hidden = true;
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const lists = items.map((item) =>
    item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : [[item.getAsFile().name, item.getAsFile()]],
  );
  if (lists.length) await openFiles((await Promise.all(lists)).flat());
}

// The name differs from the input's, so that a scene file is not replaced by accident.
export async function save(format) {
  find("#save-menu").hidePopover();
  const isScene = format === "json";
  const stem = (store.scene.file ?? "scene").replace(/\.[^.]*$/, "");
  const download = `${stem}${isScene ? "-view" : ""}.${format}`;
  const href = URL.createObjectURL(await (isScene ? callForFile("scene-file") : callForFile("picture", { format })));
  make("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  toast(`Saved ${download}`);
}

export function startFiles() {
  const zone = find("#drop-zone");
  document.ondragenter = (event) => (zone.hidden = !event.dataTransfer.types.includes("Files"));
  zone.ondragleave = () => (zone.hidden = true);
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = receive;
}

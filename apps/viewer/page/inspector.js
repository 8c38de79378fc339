// The controls, made from the option table.
import { editCamera, holdCamera, lookThrough } from "./camera.js";
import { find, findAll, icon, make } from "./dom.js";
import { chooseFiles } from "./files.js";
import { counted, rounded, titled } from "./format.js";
import { RIVALS, SECTIONS, isShown, labelOf, rangeOf } from "./layout.js";
import { edit, editLastLight, isSame, nameOf, on, select, single, store } from "./store.js";
import { ballAround } from "./vector.js";
import { getSizing, setSizing } from "./viewport.js";
import { WIDGETS } from "./widgets.js";

const TABS = { camera: ["camera"], world: ["environment", "backdrop"], display: ["display"], render: ["render"] };
const openSections = new Map();
let tab = "selection";
let updates = [];

export function setValue(target, name, value, gesture) {
  if (target.group === "camera") return editCamera({ [name]: value }, gesture);
  if (target.group === "object") holdCamera();
  if (target.group === "render" && name === "size") setSizing("fixed");
  const isBack = isSame(value, target.loaded[name]);
  const rivals = Object.entries(RIVALS[`${target.group}.${name}`] ?? {}).map(([rival, reset]) => [
    rival,
    isBack ? target.loaded[rival] : reset,
  ]);
  return edit(target, { ...Object.fromEntries(rivals), [name]: value }, gesture);
}

function makeRow(control, ...after) {
  const [parts, show] = WIDGETS[control.row.kind](control);
  const label = make("span", { className: "label", title: control.row.help }, control.label);
  const element = make("div", { className: "row" }, label, make("div", { className: "widget" }, ...parts), ...after);
  updates.push(() => show(control.value()));
  return element;
}

function stepOf(row, size) {
  if (row.kind === "size" || row.name === "rotation") return 1;
  return ["scale", "shift", "up"].includes(row.name) ? 0.005 : rounded(size / 500, 1);
}

function optionRow(target, row, label) {
  const size = 2 * ballAround(store.scene.bounds).radius;
  const isSpelledOut = target.group === "camera" && !/^f_stop|^focus|^sensor|^metres/.test(row.name);
  const value = () =>
    (isSpelledOut && !(row.name === "up" && target.values.position) ? target.outcome : target.values)[row.name];
  const set = (changed, gesture) => setValue(target, row.name, changed, gesture);
  const automatic = () => (row.name === "exposure" ? store.exposure : target.outcome[row.name]);
  const revert = make(
    "button",
    { className: "revert", title: "Back to what was loaded", onclick: () => set(target.loaded[row.name]) },
    icon("revert"),
  );
  const control = {
    row,
    label,
    value,
    set,
    automatic,
    range: rangeOf(target, row, size),
    step: stepOf(row, size),
    choose: () => chooseFiles(target.group),
  };
  const element = makeRow(control, revert);
  element.dataset.option = `${target.group}.${row.name}`;
  updates.push(() => {
    const canRevert =
      !(isSpelledOut && target.loaded[row.name] === null) && !(row.kind === "size" && getSizing() !== "fixed");
    element.hidden = !isShown(target, row);
    element.classList.toggle("changed", canRevert && !isSame(target.values[row.name], target.loaded[row.name]));
    element.classList.toggle("unset", value() === null);
  });
  return element;
}

function menuRow(label, help, choices, titles, value, set) {
  return makeRow({ row: { kind: "choice", help, choices: choices.map(String), titles }, label, value, set });
}

// What a target's first section has besides rows of the table.
function ownRows({ group, number }) {
  const { cameras, object } = store.scene;
  if (group === "render") {
    const titles = ["Fill the window", "Fit the window, keeping the shape", "Fixed size"];
    return [
      menuRow("Sizing", "Whether the size follows this window", ["fill", "fit", "fixed"], titles, getSizing, setSizing),
    ];
  }
  if (group === "camera" && cameras.length) {
    const names = cameras.map(({ name }, i) => name || String(i));
    const value = () => single("camera").values.name ?? "";
    return [
      menuRow(
        "View",
        "A camera of the model",
        ["", "auto", ...names],
        ["Free", "Everything", ...names],
        value,
        (name) => (name ? lookThrough(name) : holdCamera()),
      ),
    ];
  }
  const materials = group === "object" ? [...new Set(object[number].materials)] : [];
  if (materials.length < 2) return [];
  const titles = materials.map((material) => nameOf("material", material));
  const value = () => store.selection.material.number;
  return [
    menuRow("Material", "Which of its materials to edit", materials, titles, value, (material) =>
      select("object", number, Number(material)),
    ),
  ];
}

function makeSection(key, title, rows, startsOpen, isFound) {
  const section = make(
    "details",
    { open: isFound || (openSections.get(key) ?? startsOpen) },
    make("summary", {}, title),
    ...rows,
  );
  if (!isFound) section.ontoggle = () => openSections.set(key, section.open);
  updates.push(() => (section.hidden = rows.every((row) => row.hidden)));
  return section;
}

function headingOf({ group, number }) {
  if (!store.scene[group]) return make("h2", {}, titled(group));
  const note = group === "object" ? counted(store.scene.object[number].triangles, "triangle") : titled(group);
  return make("h2", {}, nameOf(group, number), make("small", {}, note));
}

function makePanel(target, words) {
  const layout = [...SECTIONS[target.group], ["More", /./]];
  const sections = layout.flatMap(([title, pattern, startsOpen = false], index) => {
    const rows = store.tables[target.group].flatMap((row) => {
      if (!WIDGETS[row.kind] || layout.findIndex(([, other]) => other.test(row.name)) !== index) return [];
      const label = labelOf(row) ?? titled(row.name.slice(pattern.exec(row.name)[1]?.length));
      const text = `${target.group} ${title} ${label} ${row.name} ${row.help}`.toLowerCase();
      return words.every((word) => text.includes(word)) ? [optionRow(target, row, label)] : [];
    });
    if (index === 0 && !words.length) rows.unshift(...ownRows(target));
    const isInUse = target.values[`${pattern.source.match(/\w+_/)}weight`] > 0;
    return rows.length
      ? [makeSection(`${target.group} ${title}`, title, rows, startsOpen || isInUse, words.length > 0)]
      : [];
  });
  const panel = make("section", {}, headingOf(target), ...sections);
  const isRemovable =
    target.group === "light" && target.number === store.scene.light.length - 1 && store.scene.light.at(-1).is_added;
  if (isRemovable)
    panel.append(make("button", { className: "action", onclick: () => editLastLight(null) }, "Remove this light"));
  updates.push(() => (panel.hidden = sections.every((section) => section.hidden)));
  return panel;
}

const update = () => updates.forEach((show) => show());

function build() {
  const words = find("#search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const selected = Object.values(store.selection ?? {});
  const groups = words.length ? Object.values(TABS).flat() : (TABS[tab] ?? []);
  updates = [];
  const panels = [...(words.length || tab === "selection" ? selected : []), ...groups.map(single)].map((target) =>
    makePanel(target, words),
  );
  update();
  const hint = words.length
    ? "No control matches."
    : "Click an object in the picture or in the list, to move it or change its material.";
  find("#sections").replaceChildren(
    ...(panels.some((panel) => !panel.hidden) ? panels : [make("p", { className: "empty" }, hint)]),
  );
}

// On a phone a tab also opens its sheet, or closes it.
export function showTab(name, toggles = false) {
  const { dataset } = document.body;
  const wasShown = dataset.sheet && find(`[data-tab=${name}]`).ariaSelected === "true";
  if (toggles && wasShown) delete dataset.sheet;
  else if (toggles || dataset.sheet) dataset.sheet = name === "scene" ? "outliner" : "inspector";
  for (const button of findAll("[data-tab]")) button.ariaSelected = button.dataset.tab === name;
  if (name !== "scene") tab = name;
  find("#search").value = "";
  find("#sections").scrollTop = 0;
  build();
}

export function startInspector() {
  let selected = null;
  for (const button of findAll("[data-tab]")) button.onclick = () => showTab(button.dataset.tab, true);
  find("[data-tab=selection]").ariaSelected = true;
  find("#search").oninput = build;
  on("values", () => store.scene && update());
  on("selection", () => {
    const target = store.selection?.target;
    if (target && target !== selected) showTab("selection");
    else build();
    selected = target;
  });
}

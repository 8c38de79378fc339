// The lists of objects, materials and lights. Only the rows in sight exist, as a scene may have a great many.
import { newLight } from "./camera.js";
import { find, findAll, icon, make } from "./dom.js";
import { toHex } from "./format.js";
import { setValue } from "./inspector.js";
import { edit, editLastLight, fetchTarget, nameOf, on, select, single, store } from "./store.js";

const ROW_HEIGHT = 30;
const list = find("#list");
let group = "object";
let numbers = [];

const isSelected = (number) =>
  Object.values(store.selection ?? {}).some((target) => target.group === group && target.number === number);

export async function toggleVisible(number) {
  const target = await fetchTarget("object", number);
  await setValue(target, "visible", !target.values.visible);
}

function makeItem(number, place) {
  const [item, name] = [store.scene[group][number], nameOf(group, number)];
  const mark = item.base_color ? make("span", { className: "swatch" }) : icon(group);
  if (item.base_color) mark.style.background = toHex(item.base_color);
  const element = make(
    "div",
    { className: "item", role: "option", ariaSelected: isSelected(number), title: name },
    mark,
    make("span", { className: "name" }, name),
  );
  element.style.top = `${place * ROW_HEIGHT}px`;
  element.onclick = (event) => (event.target.closest("button") ? toggleVisible(number) : select(group, number));
  if (group === "object") {
    element.append(
      make("button", { title: item.visible ? "Hide (H)" : "Show (H)" }, icon(item.visible ? "shown" : "hidden")),
    );
    element.classList.toggle("off", !item.visible);
  }
  return element;
}

function draw() {
  const first = Math.floor(list.scrollTop / ROW_HEIGHT);
  const inSight = numbers.slice(first, first + list.clientHeight / ROW_HEIGHT + 2);
  const empty = make(
    "p",
    { className: "empty" },
    find("#filter").value ? "No name matches." : `The scene has no ${group}s.`,
  );
  find("#items").replaceChildren(
    ...(numbers.length ? inSight.map((number, i) => makeItem(number, first + i)) : [empty]),
  );
}

function showList(name = group) {
  group = name;
  const wanted = find("#filter").value.trim().toLowerCase();
  numbers = [...store.scene[group].keys()].filter((number) => nameOf(group, number).toLowerCase().includes(wanted));
  for (const button of findAll("[data-list]")) button.ariaSelected = button.dataset.list === group;
  find("#add-light").hidden = group !== "light";
  find("#items").style.height = `${numbers.length * ROW_HEIGHT}px`;
  draw();
}

function revealSelection() {
  const top = numbers.findIndex(isSelected) * ROW_HEIGHT;
  if (top >= 0 && (top < list.scrollTop || top + ROW_HEIGHT > list.scrollTop + list.clientHeight))
    list.scrollTop = top - list.clientHeight / 2;
  draw();
}

export function selectNeighbour(step) {
  const number = numbers[numbers.findIndex(isSelected) + step];
  if (number !== undefined) return select(group, number);
}

// The first lamp would switch the automatic studio off.
async function addLight() {
  const { type, file, color } = single("environment").values;
  if (!store.scene.light.length && type === "auto" && !file && !color)
    await edit(single("environment"), { type: "studio" });
  await editLastLight(newLight());
}

export function startOutliner() {
  for (const button of findAll("[data-list]")) button.onclick = () => showList(button.dataset.list);
  find("#filter").oninput = () => showList();
  find("#add-light").onclick = addLight;
  list.onscroll = draw;
  new ResizeObserver(draw).observe(list);
  on("scene", () => showList());
  on("selection", revealSelection);
  on("values", (target) => target.group === group && draw());
}

// A widget for each kind of option. Each takes a control, and gives its elements and a function that shows a value.
//
// A control is {row, label, range, step, value(), set(value, gesture)}.
import { make } from "./dom.js";
import { fileName, fromHex, rounded, shown, titled, toHex } from "./format.js";
import { clamp } from "./vector.js";

const SLIDER_STEPS = 1000;

// It keeps what is being typed, and shows the truth again once that has been sent.
function textField(label, accept) {
  let [truth, isTyping] = ["", false];
  const field = make("input", { type: "text", ariaLabel: label, spellcheck: false, autocomplete: "off" });
  field.oninput = () => (isTyping = true);
  field.onchange = () => {
    const text = field.value.trim();
    [field.value, isTyping] = [truth, false];
    accept(text);
  };
  field.onblur = () => ([field.value, isTyping] = [truth, false]);
  field.onfocus = () => field.select();
  field.show = (text, placeholder = "") => {
    Object.assign(field, { placeholder }, isTyping ? {} : { value: text });
    truth = text;
  };
  return field;
}

// What is no number goes to the program as it is, which says what it takes. Nothing stands for the default.
function readNumber(text) {
  const number = Number(text);
  return text === "" ? null : Number.isFinite(number) ? number : text;
}

// The inputs of one drag share a gesture.
function onSliding(input, slide) {
  let gesture = {};
  input.oninput = () => slide(gesture);
  input.onchange = () => (gesture = {});
}

function slider({ row, label, range: [low, high, byRatios], set }) {
  const input = make("input", { type: "range", min: 0, max: SLIDER_STEPS, ariaLabel: label });
  const isWhole = row.kind === "integer";
  if (isWhole && !byRatios) input.max = high - low;
  const fill = () => input.style.setProperty("--fill", `${(100 * input.value) / input.max}%`);
  onSliding(input, (gesture) => {
    const share = input.value / input.max;
    const value = byRatios ? low * (high / low) ** share : low + (high - low) * share;
    const reachesZero = share === 0 && byRatios && row.min === 0;
    fill();
    set(reachesZero ? 0 : clamp(isWhole ? Math.round(value) : rounded(value), row.min, row.max), gesture);
  });
  input.show = (value) => {
    const share = byRatios ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
    input.value = clamp(share, 0, 1) * input.max;
    fill();
  };
  return input;
}

function numberWidget(control) {
  const field = textField(control.label, (text) => control.set(readNumber(text)));
  const track = control.range && slider(control);
  const show = (value) => {
    field.show(value === null ? "" : shown(value), "auto");
    track?.show(value ?? control.automatic() ?? 0);
  };
  return [track ? [track, field] : [field], show];
}

// Dragging an axis's letter changes its number.
function numbersWidget({ row, label, step, value, set }) {
  const setPart = (index, part, gesture) => set(part === null ? null : value().with(index, part), gesture);
  const letters = row.name === "size" ? "WH" : "XYZ";
  const fields = Array.from({ length: row.count }, (_, i) =>
    textField(`${label} ${letters[i]}`, (text) => setPart(i, readNumber(text))),
  );
  const parts = fields.map((field, i) => {
    const handle = make("b", {}, letters[i] ?? "");
    handle.onpointerdown = (start) => {
      const first = value()[i];
      handle.setPointerCapture(start.pointerId);
      handle.onlostpointercapture = () => (handle.onpointermove = null);
      handle.onpointermove = (event) =>
        setPart(i, clamp(first + step * Math.round(event.clientX - start.clientX), row.min, row.max), start);
    };
    return make("span", { className: "axis" }, handle, field);
  });
  return [
    parts,
    (list) =>
      fields.forEach((field, i) => field.show(list ? shown(Math.abs(list[i]) < step / 100 ? 0 : list[i]) : "", "auto")),
  ];
}

// A colour brighter than white keeps its brightness when another hue is picked.
function colorWidget({ label, value, set }) {
  const picker = make("input", { type: "color", ariaLabel: label });
  const peak = () => Math.max(1, ...(value() ?? []));
  const field = textField(`${label} as hex`, (text) =>
    set(/^#?[\da-f]{6}$/i.test(text) ? fromHex(text, peak()) : text || null),
  );
  onSliding(picker, (gesture) => set(fromHex(picker.value, peak()), gesture));
  const show = (now) => {
    picker.value = toHex(now ?? [1, 1, 1]);
    field.show(now ? picker.value : "", "auto");
  };
  return [[picker, field], show];
}

function choiceWidget({ row, label, set }) {
  const options = row.choices.map((name, i) => make("option", { value: name }, row.titles?.[i] ?? titled(name)));
  const menu = make("select", { ariaLabel: label, onchange: () => set(menu.value) }, ...options);
  return [[menu], (value) => (menu.value = value)];
}

function flagWidget({ row, label, set }) {
  const off = row.kind === "map" ? null : false;
  const box = make("input", {
    type: "checkbox",
    role: "switch",
    ariaLabel: label,
    onchange: () => set(box.checked || off),
  });
  return [[box], (value) => (box.checked = Boolean(value))];
}

function textWidget({ label, set }) {
  const field = textField(label, (typed) => set(typed || null));
  return [[field], (value) => field.show(value ?? "", "none")];
}

function pathWidget({ choose, set }) {
  const name = make("small");
  const button = make("button", { onclick: () => (name.textContent ? set(null) : choose()) });
  const show = (value) => {
    name.textContent = name.title = value ? fileName(value) : "";
    button.textContent = value ? "Clear" : "Choose an image…";
  };
  return [[button, name], show];
}

export const WIDGETS = {
  flag: flagWidget,
  map: flagWidget,
  integer: numberWidget,
  number: numberWidget,
  numbers: numbersWidget,
  size: numbersWidget,
  color: colorWidget,
  choice: choiceWidget,
  text: textWidget,
  path: pathWidget,
};

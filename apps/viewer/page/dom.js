// Making elements. Strings become text nodes, so a name from a model is never markup.
export const find = (selector) => document.querySelector(selector);
export const findAll = (selector) => [...document.querySelectorAll(selector)];

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 20 20");
  use.setAttribute("href", `icons.svg#${name}`);
  svg.append(use);
  return svg;
}

export function toast(text, level = "info") {
  text = text.replace(/\/[^:]*\/dropped-\w{6}\//g, ""); // where dropped files lie is of no interest
  for (const old of findAll(".toast")) if (old.textContent === text) old.remove();
  const element = make("div", { className: `toast ${level}`, ondblclick: () => element.remove() }, text);
  find("#toasts").append(element);
  for (const old of findAll(".toast").slice(0, -3)) old.remove();
  setTimeout(() => element.remove(), level === "info" ? 3500 : 10000);
}

export function banner(text) {
  Object.assign(find("#banner"), { textContent: text ?? "", hidden: !text });
}

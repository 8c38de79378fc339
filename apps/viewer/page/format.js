// Numbers, names and colours as people read them.
const SPELLINGS = {
  ior: "IOR",
  id: "ID",
  agx: "AgX",
  aces: "ACES",
  oidn: "OIDN",
  jnlm: "JNLM",
  gltf: "glTF",
  openpbr: "OpenPBR",
  color: "colour",
};

export function titled(name) {
  if (name in SPELLINGS && name !== "color") return SPELLINGS[name];
  const words = name
    .split("_")
    .map((word) => SPELLINGS[word] ?? word)
    .join(" ");
  return words[0].toUpperCase() + words.slice(1);
}

export const rounded = (number, digits = 4) => Number(number.toPrecision(digits));
export const shown = (number) => String(Math.abs(number) >= 1000 ? Math.round(number) : rounded(number));
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const fileName = (path) => path.split("/").pop();

export function toHex(color) {
  const peak = Math.max(1, ...color);
  const encode = (value) => (value <= 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055);
  return (
    "#" +
    color
      .map((value) =>
        Math.round(255 * encode(value / peak))
          .toString(16)
          .padStart(2, "0"),
      )
      .join("")
  );
}

export function fromHex(hex, peak) {
  const decode = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  return hex.match(/\w\w/g).map((digits) => rounded(peak * decode(parseInt(digits, 16) / 255)));
}

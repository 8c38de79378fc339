export const add = (a, b) => a.map((value, i) => value + b[i]);
export const subtract = (a, b) => a.map((value, i) => value - b[i]);
export const scale = (a, factor) => a.map((value) => value * factor);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const length = (a) => Math.hypot(...a);
export const unit = (a) => scale(a, 1 / length(a));
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

// About an axis of length 1.
export function rotate(a, axis, angle) {
  const along = scale(axis, dot(a, axis));
  return add(along, add(scale(subtract(a, along), Math.cos(angle)), scale(cross(axis, a), Math.sin(angle))));
}

// The ball around a box, or of radius 1 around the origin if there is none.
export function ballAround(bounds) {
  const [low, high] = bounds ?? [
    [0, 0, 0],
    [0, 0, 0],
  ];
  return { middle: scale(add(low, high), 0.5), radius: length(subtract(high, low)) / 2 || 1 };
}

// Moves of the camera. Each starts from where it really is, however the scene has placed it.
import { rounded } from "./format.js";
import { edit, single, store } from "./store.js";
import { add, ballAround, clamp, cross, dot, length, rotate, scale, subtract, unit } from "./vector.js";

const DEGREE = Math.PI / 180;
const DEFAULT_FOV = 30;

// The same view with nothing left to the scene, so that it stays still while objects move.
function pinned() {
  const { values, outcome } = single("camera");
  const { projection, position, target, fov_y, height, shift } = outcome;
  const follows = values.focus_object || (values.target && !values.focus_pixel && !values.focus_distance);
  const up = values.position ? values.up : outcome.up;
  const focus_distance = follows ? null : (values.focus_distance ?? outcome.focus_distance);
  return {
    name: null,
    orbit: null,
    pose: null,
    intrinsics: null,
    focus_pixel: null,
    projection,
    position,
    target,
    up,
    fov_y,
    height,
    shift,
    focus_distance,
  };
}

function viewOf({ position, target, up, fov_y, height }) {
  const offset = subtract(position, target);
  const [distance, back] = [length(offset), unit(offset)];
  const side = [up, [0, 0, -1], [0, 1, 0]].map((way) => cross(way, back)).find((way) => length(way) > 1e-6);
  const slope = Math.tan(((fov_y ?? DEFAULT_FOV) * DEGREE) / 2);
  return {
    offset,
    distance,
    back,
    right: unit(side),
    above: cross(back, unit(side)),
    slope,
    span: height ?? 2 * distance * slope,
  };
}

// What another projection needs, to show about as much.
function projected(camera, projection) {
  const { span, back } = viewOf(camera);
  if (projection === "orthographic") return { fov_y: null, f_stop: null, height: span };
  if (projection === "equirectangular") return { fov_y: null, f_stop: null, height: null, shift: [0, 0] };
  return {
    fov_y: DEFAULT_FOV,
    height: null,
    position: add(camera.target, scale(back, span / 2 / Math.tan((DEFAULT_FOV * DEGREE) / 2))),
  };
}

export function editCamera(changes, gesture) {
  const camera = pinned();
  const more =
    changes.projection && changes.projection !== camera.projection ? projected(camera, changes.projection) : {};
  if (changes.focus_distance) more.focus_object = null;
  return edit(single("camera"), { ...camera, ...more, ...changes }, gesture);
}

export function holdCamera() {
  const { values } = single("camera");
  if (!values.position || !values.target) edit(single("camera"), pinned(), null);
}

export function goHome() {
  edit(single("camera"), single("camera").loaded);
}

export function lookThrough(name) {
  edit(single("camera"), { ...Object.fromEntries(store.tables.camera.map((row) => [row.name, row.preset])), name });
}

// Distances are in heights of the picture.
export function orbit(right, down, gesture) {
  const camera = pinned();
  const [view, axis] = [viewOf(camera), unit(camera.up)];
  const tilt = Math.acos(clamp(dot(view.back, axis), -1, 1));
  const tilted = rotate(view.offset, view.right, clamp(tilt - Math.PI * down, 0.002, Math.PI - 0.002) - tilt);
  const offset = rotate(tilted, axis, -Math.PI * right);
  const isInside = camera.projection === "equirectangular";
  editCamera(
    isInside ? { target: subtract(camera.position, offset) } : { position: add(camera.target, offset) },
    gesture,
  );
}

export function pan(right, down, gesture) {
  const camera = pinned();
  const view = viewOf(camera);
  const move = add(scale(view.right, -right * view.span), scale(view.above, down * view.span));
  editCamera({ position: add(camera.position, move), target: add(camera.target, move) }, gesture);
}

export function zoom(factor, gesture) {
  const camera = pinned();
  const view = viewOf(camera);
  const { radius } = ballAround(store.scene.bounds);
  if (factor < 1 ? view.span < 1e-5 * radius : view.span > 1e3 * radius) return;
  editCamera(
    camera.height ? { height: camera.height * factor } : { position: add(camera.target, scale(view.offset, factor)) },
    gesture,
  );
}

export function frameBounds(bounds) {
  const camera = pinned();
  const [view, { middle, radius }] = [viewOf(camera), ballAround(bounds)];
  const [width, height] = single("render").values.size;
  const narrowing = Math.min(1, width / height);
  const distance = radius / Math.sin(Math.atan(view.slope * narrowing));
  editCamera({
    target: middle,
    position: add(middle, scale(view.back, distance)),
    height: camera.height && (2 * radius) / narrowing,
  });
}

export function lookFrom(direction) {
  const camera = pinned();
  editCamera({ position: add(camera.target, scale(direction, viewOf(camera).distance)), up: [0, 1, 0] });
}

// Without a lens yet, it takes one wide enough to show the effect at the scene's scale.
export function focusAt(depth) {
  const { values } = single("camera");
  const focalLength = values.sensor_height / 2 / viewOf(pinned()).slope;
  const f_stop = values.f_stop ?? rounded(clamp((60 * focalLength) / (depth * values.metres_per_unit), 0.01, 2.8), 2);
  return editCamera({ focus_distance: depth, f_stop });
}

// A key light above and to the left of the camera.
export function newLight() {
  const camera = pinned();
  const { right, above, back, span } = viewOf(camera);
  const size = Math.min(span, 2 * ballAround(store.scene.bounds).radius);
  const position = add(camera.target, scale(add(subtract(above, right), back), size));
  const brightness = 2 ** -store.exposure;
  return {
    position,
    target: camera.target,
    size: [rounded(size / 2, 2), rounded(size / 2, 2)],
    intensity: rounded(20 * brightness, 2),
  };
}

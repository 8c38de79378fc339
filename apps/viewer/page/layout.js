// How the rows of the option table are laid out. A row that is not named here still gets a control, under "More".

// Each section is a title, a pattern of its rows, and whether it starts open. Labels lose what the pattern captures.
export const SECTIONS = {
  object: [["Placement", /./, true]],
  material: [
    ["Base", /^(base_)/, true],
    ["Specular", /^(specular_)/, true],
    ["Transmission", /^(transmission_)/],
    ["Subsurface", /^(subsurface_)/],
    ["Coat", /^(coat_)/],
    ["Fuzz", /^(fuzz_)/],
    ["Thin film", /^(thin_film_)/],
    ["Emission", /^(emission_)|^group/],
    ["Geometry", /^(geometry_)|^bevel|^displacement/],
  ],
  light: [
    ["Light", /^(?:type|color|temperature|intensity)$/, true],
    ["Shape", /^(?:size|radius|range)|ang/, true],
    ["Placement", /^(?:position|target|up)$/, true],
  ],
  camera: [
    ["Lens", /^(?:projection|fov_y|height|shift)$/, true],
    ["Depth of field", /^(?:f_stop|focus_distance|sensor_height|metres_per_unit)$/, true],
    ["Placement", /^(?:position|target|up)$/, true],
  ],
  environment: [
    ["Lighting", /^(?:type|file|color|intensity|rotation)$/, true],
    ["Sun and sky", /^sun_|^(?:turbidity|time|latitude|longitude|north|ground_color)$/, true],
  ],
  backdrop: [
    ["Behind the scene", /^(?:type|file|color|blur|glass_alpha)$|^ground_/, true],
    ["Floor", /^floor|^shadow_/, true],
  ],
  display: [
    ["Tone", /^(?:tone_map|exposure|contrast|saturation|temperature|tint)$/, true],
    ["Effects", /^bloom|^vignette/, true],
    ["Denoising", /^(denoise_)|^denoise/, true],
    ["Saved pictures", /^(?:bits|hdr_peak|quality|dither)$|^upscale/],
  ],
  render: [
    ["Picture", /^(?:size|filter)$/, true],
    ["Quality", /^(?:samples|noise_threshold|time|bounces|clamp|roughening)$/, true],
  ],
};

const LABELS = { fov_y: "Field of view", f_stop: "F-stop", hdr_peak: "HDR peak" };
export const labelOf = (row) => LABELS[row.name];

const ofType =
  (...types) =>
  ({ values }) =>
    types.includes(values.type);
const projects =
  (...kinds) =>
  ({ outcome }) =>
    kinds.includes(outcome.projection);
const never = () => false;

// When a row is shown, by its group and name. The first pattern that matches decides.
const CONDITIONS = [
  [/^camera\.(name|orbit|pose|intrinsics|focus_object|focus_pixel)$/, never],
  [/^camera\.(fov_y|f_stop|focus_distance|sensor_height|metres_per_unit)$/, projects("perspective")],
  [/^camera\.height$/, projects("orthographic")],
  [/^camera\.shift$/, projects("perspective", "orthographic")],
  [/^light\.ies$|^display\.denoise_weights$|^render\.(timeout|ray_budget|aov.*)$/, never],
  [/^light\.size$/, ofType("rect")],
  [/^light\.angular_diameter$/, ofType("directional")],
  [/^light\.(radius|range)$/, ofType("sphere", "spot")],
  [/^light\.(inner|outer)_angle$/, ofType("spot")],
  [/^light\.(target|up)$/, ofType("rect", "directional", "spot")],
  [/^light\.position$/, ofType("rect", "directional", "sphere", "spot")],
  [/^environment\.(sun_.*|turbidity|time|latitude|longitude|north|ground_color)$/, ofType("sky")],
  [/^backdrop\.ground_/, ofType("ground")],
  [/^material\..*_map$/, ({ loaded }, row) => loaded[row.name]],
];

export function isShown(target, row) {
  const condition = CONDITIONS.find(([pattern]) => pattern.test(`${target.group}.${row.name}`));
  return !condition || Boolean(condition[1](target, row));
}

// Where a slider runs when the table's own limits are too wide for one: from, to, and whether by ratios. `size` is the
// scene's, and `now` the value when the control is made.
const RANGES = [
  [/ior$/, () => [1, 3]],
  [/specular_weight$|dispersion_scale$|thin_film_thickness$|normal_scale$/, () => [0, 2]],
  [/abbe_number$/, () => [9, 91]],
  [/rotation$|north$/, () => [-180, 180]],
  [/sun_azimuth$/, () => [0, 360]],
  [/intensity$/, (size, now) => [(now || 1) / 100, (now || 1) * 100, true]],
  [/emission_luminance$/, (size, now) => [0.1, Math.max(1000, 10 * now), true]],
  [/^light\.temperature$/, () => [1500, 12000]],
  [/bevel_radius$|displacement_height$/, (size) => [0, size / 50]],
  [/^material\..*(depth|radius)$|^light\.radius$/, (size) => [size / 1e4, size, true]],
  [/focus_distance$|height$|range$|ground_radius$/, (size) => [size / 100, size * 20, true]],
  [/fov_y$/, () => [5, 120]],
  [/f_stop$/, () => [0.1, 32, true]],
  [/exposure$/, () => [-18, 6]],
  [/bloom$/, () => [0, 2]],
  [/bloom_threshold$/, () => [0, 8]],
  [/\.samples$/, () => [1, 4096, true]],
  [/noise_threshold$/, () => [0.005, 0.5, true]],
  [/bounces$/, () => [0, 64]],
  [/clamp$/, () => [1, 1000, true]],
  [/cutoff$/, () => [0, 1]],
];

// Null if it gets no slider.
export function rangeOf(target, row, size) {
  if (row.name === "sensor_height") return null;
  const range = RANGES.find(([pattern]) => pattern.test(`${target.group}.${row.name}`));
  if (range) return range[1](size, target.values[row.name]);
  return row.max - row.min <= 360 ? [row.min, row.max] : null;
}

// What else is reset when a row is set, as it would override the new value.
export const RIVALS = {
  "environment.type": { file: null, color: null },
  "environment.sun_elevation": { time: null },
  "environment.sun_azimuth": { time: null },
  "environment.file": { type: "auto", color: null },
  "backdrop.type": { file: null, color: null },
  "backdrop.color": { type: "auto", file: null },
  "backdrop.file": { type: "auto", color: null },
};

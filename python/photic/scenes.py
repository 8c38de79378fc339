"""Scenes: loading, building, editing and committing."""

import ctypes
import json
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _photic import api, records

from . import _options
from ._arrays import image_data, matrix_rows, mesh_data, pointer_to, shaped
from ._calls import Path, callback, decode, encode, receive_text, record
from ._handles import Handle
from .engines import Engine
from .errors import InvalidError
from .items import BY_ID, Image, Item, Light, Material, Mesh, Object, Texture

AnyItem = TypeVar("AnyItem", bound=Item)
Source = Path | Image | NDArray[Any]  # a file, an image of this scene, or pixels as for add_image

CHANGES = {
    name.removeprefix("PHOTIC_CHANGED_").lower(): bit
    for name, bit in vars(api).items()
    if name.startswith("PHOTIC_CHANGED_")
}


class Scene(Handle):
    """What you edit. A commit makes it ready to trace. Without an engine it makes one of its own."""

    _cancel = api.photic_scene_cancel

    def __init__(self, engine: Engine | None = None) -> None:
        self.engine = engine or Engine()
        self._settings = api.photic_settings(api.photic_render_defaults(), api.photic_display_defaults())
        self._vertex_counts: dict[bytes, int] = {}
        self._is_held = False
        self._create(api.photic_scene_create, api.photic_scene_destroy, self.engine)

    def _require_idle(self) -> None:
        """Under the lock, so only a callback can find it otherwise."""
        if self._is_held:
            raise InvalidError("a callback may read and save a render, but not change it or its scene")

    def _hold(self, call: Callable[..., None], *arguments: object) -> None:
        """Makes a call whose callbacks must leave the scene and its renders as they are."""
        with self._lock:
            was_held, self._is_held = self._is_held, True
            try:
                call(*arguments)
            finally:
                self._is_held = was_held

    def _edit(self, function: Any, *arguments: object, is_long: bool = False) -> None:
        with self._lock:
            self._require_idle()
            self._hold(self._run if is_long else self._call, function, *arguments)

    def _item(self, id: Any) -> Item | None:
        return BY_ID[type(id)](self, id) if id.stamp else None

    def _add(self, kind: type[AnyItem], function: Any, argument: object) -> AnyItem:
        self._edit(function, argument, id := function.argtypes[2]._type_())
        return kind(self, id)

    def _with_source(self, struct: Any, source: Source | None, options: Any) -> Any:
        if isinstance(source, Image | np.ndarray):
            _options.update(struct, {"file": None} | options)
            struct.image = (source if isinstance(source, Image) else self.add_image(source))._id
            return struct
        return _options.update(struct, options if source is None else options | {"file": source})

    # ---- Adding ----

    def load(self, path: Path, /, **options: Unpack[records.ModelOptions]) -> None:
        """Adds a model or a scene file. The file's "render" and "display" are where those of this scene start."""
        model = _options.make(api.photic_model_options, {**options, "file": path})
        with self._lock:
            settings = _options.settings_over(self._settings, None, None)
            self._edit(api.photic_scene_load, model, settings, is_long=True)
            self._settings = _options.settings_over(settings, None, None)  # with strings that outlast the scene

    def add_image(self, pixels: ArrayLike) -> Image:
        """Height × width, or that × 1 to 4 channels, of uint8, uint16 or floats. Alpha is straight."""
        kept: list[object] = []
        return self._add(Image, api.photic_scene_add_image, image_data(kept, pixels))

    def add_texture(self, source: Source, /, **options: Unpack[records.TextureOptions]) -> Texture:
        struct = self._with_source(api.photic_texture_defaults(), source, options)
        return self._add(Texture, api.photic_scene_add_texture, struct)

    def add_material(self, **options: Unpack[records.MaterialOptions]) -> Material:
        return self._add(Material, api.photic_scene_add_material, _options.make(api.photic_material_options, options))

    def add_mesh(
        self,
        positions: ArrayLike,
        indices: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        second_uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        material_slots: ArrayLike | None = None,
    ) -> Mesh:
        """A row for each vertex, but for each triangle in `indices` and `material_slots`. Colours are linear RGBA."""
        kept: list[object] = []
        data = mesh_data(kept, positions, indices, normals, uvs)
        data.tangents = pointer_to(kept, "tangents", tangents, np.float32, data.vertex_count, 4)
        data.uvs[1] = pointer_to(kept, "second_uvs", second_uvs, np.float32, data.vertex_count, 2)
        data.colors = pointer_to(kept, "colors", colors, np.float32, data.vertex_count, 4)
        data.material_slots = pointer_to(kept, "material_slots", material_slots, np.uint32, data.triangle_count)
        mesh = self._add(Mesh, api.photic_scene_add_mesh, data)
        self._vertex_counts[bytes(mesh._id)] = data.vertex_count
        return mesh

    def add_shape(self, type: records.ShapeType) -> Mesh:
        return self._add(Mesh, api.photic_scene_add_shape, _options.make(api.photic_shape_options, {"type": type}))

    def add_object(
        self,
        mesh: Mesh,
        materials: Material | Sequence[Material | None] = (),
        *,
        matrix: ArrayLike | None = None,
        end_matrix: ArrayLike | None = None,
        **options: Unpack[records.ObjectOptions],
    ) -> Object:
        """Shows a mesh, with a material for each of its slots. Objects that share one share its memory."""
        struct = _options.make(api.photic_object_options, options)
        struct.mesh = _options.id_of(mesh, api.photic_mesh_id, "mesh")
        ids = [
            _options.id_of(material, api.photic_material_id, "a material")
            for material in (materials if isinstance(materials, Sequence) else [materials])
        ]
        struct.materials, struct.material_count = (api.photic_material_id * len(ids))(*ids), len(ids)
        matrices = [ctypes.c_char_p(matrix_rows(rows)) for rows in (matrix, end_matrix)]
        struct.matrix, struct.end_matrix = (ctypes.cast(rows, ctypes.c_void_p).value for rows in matrices)
        return self._add(Object, api.photic_scene_add_object, struct)

    def add_light(self, **options: Unpack[records.LightOptions]) -> Light:
        return self._add(Light, api.photic_scene_add_light, _options.make(api.photic_light_options, options))

    def add_volume(self, densities: ArrayLike | None = None, **options: Unpack[records.VolumeOptions]) -> None:
        """`densities` fill the box, and are indexed [z, y, x]."""
        struct = _options.make(api.photic_volume_options, options)
        if densities is not None:
            grid = shaped("densities", densities, np.float32, None, None, None)
            struct.densities, struct.resolution = grid.ctypes.data, grid.shape[::-1]
        self._edit(api.photic_scene_add_volume, struct)

    def add_section(self, **options: Unpack[records.SectionOptions]) -> None:
        self._edit(api.photic_scene_add_section, _options.make(api.photic_section_options, options))

    # ---- Finding ----

    def _all(self, kind: type[AnyItem], item_at: Any, counted: str) -> list[AnyItem]:
        with self._lock:
            count = getattr(self._get(api.photic_scene_get_counts), counted)
            return [kind(self, id) for number in range(count) if (id := self._get(item_at, number)).stamp]

    @property
    def objects(self) -> list[Object]:
        return self._all(Object, api.photic_scene_object_at, "objects")

    @property
    def materials(self) -> list[Material]:
        return self._all(Material, api.photic_scene_material_at, "materials")

    @property
    def lights(self) -> list[Light]:
        return self._all(Light, api.photic_scene_light_at, "lights")

    def find_object(self, name: str) -> Object:
        self._call(api.photic_scene_find_object, encode(name), id := api.photic_object_id())
        return Object(self, id)

    def find_material(self, name: str) -> Material:
        self._call(api.photic_scene_find_material, encode(name), id := api.photic_material_id())
        return Material(self, id)

    def describe(self) -> Any:
        """The objects, materials, cameras, variants, animations and bounds, as `photic info --json` gives them."""
        return json.loads(receive_text(self._call, api.photic_scene_describe))

    @property
    def bounds(self) -> NDArray[np.float64] | None:
        """The lower and the upper corner of all visible objects."""
        bounds = np.empty((2, 3))
        return bounds if self._get(api.photic_scene_get_bounds, bounds.ctypes) else None

    @property
    def stats(self) -> records.SceneStats:
        """As of the last commit."""
        return record(records.SceneStats, self._get(api.photic_scene_get_stats))

    # ---- The view. A setter keeps what is not given, unless that says the same thing in another way ----

    def _current(self, get: Any) -> Any:
        with self._lock:
            return _options.copy(self._get(get))

    @property
    def camera(self) -> records.CameraOptions:
        options: records.CameraOptions = _options.read(self._current(api.photic_scene_get_camera))
        return options

    @property
    def environment(self) -> records.EnvironmentOptions:
        options: records.EnvironmentOptions = _options.read(self._current(api.photic_scene_get_environment))
        return options

    @property
    def backdrop(self) -> records.BackdropOptions:
        options: records.BackdropOptions = _options.read(self._current(api.photic_scene_get_backdrop))
        return options

    def set_camera(self, **options: Unpack[records.CameraOptions]) -> None:
        self._edit(api.photic_scene_set_camera, _options.update(self._current(api.photic_scene_get_camera), options))

    def set_environment(self, source: Source | None = None, /, **options: Unpack[records.EnvironmentOptions]) -> None:
        struct = self._with_source(self._current(api.photic_scene_get_environment), source, options)
        self._edit(api.photic_scene_set_environment, struct)

    def set_backdrop(self, source: Source | None = None, /, **options: Unpack[records.BackdropOptions]) -> None:
        struct = self._with_source(self._current(api.photic_scene_get_backdrop), source, options)
        self._edit(api.photic_scene_set_backdrop, struct)

    def resolve_camera(self, width: int, height: int) -> records.CameraOptions:
        """The camera for a picture of this size, with nothing left automatic."""
        with self._lock:
            self._call(api.photic_scene_resolve_camera, width, height, camera := api.photic_camera_options())
            options: records.CameraOptions = _options.read(camera)
        return options

    # ---- Time ----

    @property
    def animation_length(self) -> float:
        return float(self._get(api.photic_scene_get_animation_length))

    def set_animation_time(self, seconds: float) -> None:
        """Moves each model that was loaded with an animation, an animation_time or a shutter."""
        self._edit(api.photic_scene_set_animation_time, seconds)

    def hold_framing(self, start: float, end: float) -> None:
        """From now on, automatic framing takes in the motion between these times."""
        self._edit(api.photic_scene_hold_framing, start, end)

    def remember_pose(self, size: tuple[int, int]) -> None:
        """From now on, the output `motion` points to where things are at this call, in a picture of this size."""
        self._edit(api.photic_scene_remember_pose, _options.make(api.photic_render_options, {"size": size}))

    # ---- Many pictures of one model ----

    def set_variant(self, name: str | None) -> None:
        """One that the option `variants` had loaded, or with None the materials as loaded."""
        self._edit(api.photic_scene_set_variant, None if name is None else encode(name))

    def fit(self) -> records.Fit:
        """Centres it on the origin with a longest side of 1. A point p has then moved to p × scale + offset."""
        self._edit(api.photic_scene_fit, fit := api.photic_fit())
        return record(records.Fit, fit)

    # ---- Committing ----

    def drop_unused(self) -> None:
        """Frees the meshes, materials, textures and images that no object uses."""
        self._edit(api.photic_scene_drop_unused)

    def commit(self) -> set[str]:
        """Makes the edits so far ready to trace, and says what changed, such as "camera" or "transforms"."""
        changes = ctypes.c_uint32()
        self._edit(api.photic_scene_commit, ctypes.byref(changes), is_long=True)
        return {name for name, bit in CHANGES.items() if changes.value & bit}

    def preflight(
        self,
        path: Path | None = None,
        *,
        render: records.RenderOptions | None = None,
        display: records.DisplayOptions | None = None,
        pilot_seconds: float = 0.5,
    ) -> records.Estimate:
        """Commits, raises what rendering and saving to `path` would, and estimates their cost from a small picture."""
        settings, estimate = _options.settings_over(self._settings, render, display), api.photic_estimate()
        self._edit(
            api.photic_scene_preflight,
            settings,
            None if path is None else encode(path),
            pilot_seconds,
            estimate,
            is_long=True,
        )
        return record(records.Estimate, estimate)

    def watch(self, progress: Callable[[str, float], bool | None] | None) -> None:
        """`progress` gets the stage of a load or commit and how far it has come. Returning False cancels."""
        watcher = callback(api.photic_scene_progress, progress and (lambda stage, done: progress(decode(stage), done)))
        with self._lock:
            self._get(api.photic_scene_watch, watcher, None)
            self._live().kept["watcher"] = watcher

    def cancel(self) -> None:
        """Stops the running load or commit, or the next one, from any thread."""
        self._stop()

"""What a scene holds. An edit shows after the scene's next commit."""

import ctypes
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from _photic import api
from _photic.records import LightOptions, MaterialOptions, ObjectInfo

from . import _options
from ._arrays import matrix_rows, pointer_to, shaped
from ._calls import record
from .errors import InvalidError

if TYPE_CHECKING:
    from .scenes import Scene


class Item:
    """It keeps its scene alive. Two that name the same thing are equal."""

    def __init__(self, scene: "Scene", id: Any) -> None:
        self.scene, self._id = scene, type(id).from_buffer_copy(id)

    @property
    def number(self) -> int:
        """From 0, in the order of adding."""
        return int(self._id.index)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.scene is self.scene and bytes(other._id) == bytes(self._id)

    def __hash__(self) -> int:
        return hash(bytes(self._id))

    def __repr__(self) -> str:
        return f"<photic.{type(self).__name__} {self.number}>"

    def _read(self, get: Any, kind: type) -> Any:
        with self.scene._lock:
            self.scene._call(get, self._id, struct := kind())
            return _options.copy(struct)

    def _update(self, get: Any, put: Any, kind: type, options: Any) -> None:
        with self.scene._lock:
            self.scene._edit(put, self._id, _options.update(self._read(get, kind), options))


class Image(Item):
    """Pixels, for textures, the environment or the backdrop."""


class Texture(Item):
    """The value of a material's `..._map` options."""


class Material(Item):
    @property
    def options(self) -> MaterialOptions:
        struct = self._read(api.photic_scene_get_material, api.photic_material_options)
        options: MaterialOptions = _options.read(struct, self.scene._item)
        return options

    def set(self, **options: Unpack[MaterialOptions]) -> None:
        """Keeps the options that are not given."""
        self._update(api.photic_scene_get_material, api.photic_scene_set_material, api.photic_material_options, options)


class Light(Item):
    @property
    def options(self) -> LightOptions:
        options: LightOptions = _options.read(self._read(api.photic_scene_get_light, api.photic_light_options))
        return options

    def set(self, **options: Unpack[LightOptions]) -> None:
        """Keeps the options that are not given."""
        self._update(api.photic_scene_get_light, api.photic_scene_set_light, api.photic_light_options, options)

    def remove(self) -> None:
        self.scene._edit(api.photic_scene_remove_light, self._id)


class Mesh(Item):
    def _vertex_count(self) -> int:
        """C tells it only through an object."""
        counts = self.scene._vertex_counts
        if bytes(self._id) not in counts:
            infos = (item.info for item in self.scene.objects)
            counts |= {bytes(info.mesh._id): info.vertex_count for info in infos if info.mesh}
        if bytes(self._id) not in counts:
            raise InvalidError("no object shows this mesh")
        return counts[bytes(self._id)]

    def move_vertices(self, positions: ArrayLike, normals: ArrayLike | None = None) -> None:
        """Keeps the triangles, and without `normals` those too."""
        kept: list[object] = []
        count = self._vertex_count()
        self.scene._edit(
            api.photic_scene_move_vertices,
            self._id,
            pointer_to(kept, "positions", positions, np.float32, count, 3),
            pointer_to(kept, "normals", normals, np.float32, count, 3),
        )

    def blur_vertices(self, end_positions: ArrayLike) -> None:
        """For motion blur: where they are when the shutter closes. It holds until they are next moved."""
        positions = shaped("end_positions", end_positions, np.float32, self._vertex_count(), 3)
        self.scene._edit(api.photic_scene_blur_vertices, self._id, positions.ctypes)


class Object(Item):
    @property
    def info(self) -> ObjectInfo:
        with self.scene._lock:
            self.scene._call(api.photic_scene_get_object, self._id, info := api.photic_object_info())
            return record(ObjectInfo, info, self.scene._item)

    def set_transform(self, matrix: ArrayLike, end_matrix: ArrayLike | None = None) -> None:
        """From the mesh to the world, as 3 × 4 or 4 × 4; `end_matrix` is what it has become when the shutter closes."""
        self.scene._edit(api.photic_scene_set_transform, self._id, matrix_rows(matrix), matrix_rows(end_matrix))

    def set_visible(self, is_visible: bool) -> None:
        self.scene._edit(api.photic_scene_set_visible, self._id, is_visible)

    def material(self, slot: int = 0) -> Material | None:
        """None is the default material."""
        self.scene._call(api.photic_scene_get_slot, self._id, slot, material := api.photic_material_id())
        return Material(self.scene, material) if material.stamp else None

    def set_material(self, material: Material | None, slot: int = 0) -> None:
        material_id = _options.id_of(material, api.photic_material_id, "material")
        self.scene._edit(api.photic_scene_set_slot, self._id, slot, material_id)

    def set_instances(
        self,
        positions: ArrayLike,
        *,
        rotations: ArrayLike = (0, 0, 0, 1),
        scales: ArrayLike = 1,
        colors: ArrayLike = 1,
        first: int = 0,
    ) -> None:
        """Makes it stand at each of N × 3 places in its own space. The rest broadcast; rotations are x, y, z, w."""
        positions = shaped("positions", positions, np.float64, None, 3)
        instances = np.empty(len(positions), np.dtype(api.photic_instance))
        for name, value in (("position", positions), ("rotation", rotations), ("scale", scales), ("color", colors)):
            instances[name] = value
        pointer = instances.ctypes.data_as(ctypes.POINTER(api.photic_instance))
        self.scene._edit(api.photic_scene_set_instances, self._id, first, len(instances), pointer)

    def keep_instances(self, count: int) -> None:
        """Drops all but the first `count`; with 0 it stands once again."""
        self.scene._edit(api.photic_scene_keep_instances, self._id, count)

    def remove(self) -> None:
        self.scene._edit(api.photic_scene_remove_object, self._id)


BY_ID: dict[type, type[Item]] = {
    getattr(api, f"photic_{kind.__name__.lower()}_id"): kind for kind in Item.__subclasses__()
}

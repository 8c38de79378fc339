"""A room whose only light is the sun and sky at its one window, with and without double glazing."""

from arrays import Json
from glb import Glb, joined, knot, moved, quad

GLASS: Json = {"transmission_weight": 1, "specular_roughness": 0}
THIN: Json = {"type": "plane", "material": GLASS | {"geometry_thin_walled": True}}
SOLID: Json = {
    "type": "cube",
    "material": GLASS | {"transmission_color": [0.9, 0.97, 0.94], "transmission_depth": 0.02},
}
GLAZINGS: dict[str, list[Json]] = {"room_open": [], "room_thin": [THIN, THIN], "room_solid": [SOLID, SOLID]}


def glazed_room(model: Glb, panes: list[Json]) -> Json:
    """The room spans ±2.5 in X and Z and is 2.8 high. The window, in the wall at -X, is 2.4 by 1.4."""
    walls = [
        quad((0, 2.8, 0), (2.5, 0, 0), (0, 0, 2.5)),
        quad((2.5, 1.4, 0), (0, 0, 2.5), (0, 1.4, 0)),
        *(quad((0, 1.4, z), (2.5, 0, 0), (0, 1.4, 0)) for z in (-2.5, 2.5)),
        *(quad((-2.5, y, 0), (0, half, 0), (0, 0, 2.5)) for y, half in ((0.45, 0.45), (2.55, 0.25))),
        *(quad((-2.5, 1.6, z), (0, 0.7, 0), (0, 0, 0.65)) for z in (-1.85, 1.85)),
    ]
    model.place(model.mesh(joined(walls), model.material((0.7, 0.68, 0.64), 0.9)))
    model.place(model.mesh(quad((0, 0, 0), (0, 0, 2.5), (2.5, 0, 0)), model.material((0.45, 0.3, 0.18), 0.5)))
    for position, color in (((-0.8, 0.3, -0.6), (0.7, 0.2, 0.1)), ((0.9, 0.3, -1.4), (0.15, 0.3, 0.6))):
        model.place(model.mesh(moved(knot(2, 3, 0.14), 0.6, position), model.material(color, 0.5)))
    placement = {"rotation": [0, 0, 90], "scale": [0.8, 0.002, 1.3]}
    sun = {"type": "directional", "position": [-1.5, 1.2, 0.5], "target": [0, 0, 0], "angular_diameter": 0.53}
    return {
        "shapes": [pane | placement | {"position": [-2.505 - 0.02 * i, 1.6, 0]} for i, pane in enumerate(panes)],
        "lights": [sun | {"intensity": 20}],
        "environment": {"color": [0.9, 1.2, 1.8]},
        "camera": {"position": [2, 1.5, 2.3], "target": [-0.8, 0.9, -0.8], "fov_y": 55},
        "render": {"size": [480, 270], "bounces": 32},
    }

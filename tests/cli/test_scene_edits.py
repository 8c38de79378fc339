"""A scene file's "edits" and "folder"."""

import numpy as np
import pytest

from viewing import png_of

VIEW = {"camera": {"position": [0, 1, 8], "target": [0, 0, 0]}, "environment": {"color": 0.5}}
LAMP = {"type": "sphere", "position": [0, 4, 4], "intensity": 30}


def test_edits_give_the_picture_of_the_same_scene_written_plainly(photic):
    (photic.folder / "grey.png").write_bytes(png_of([[[99, 99, 99]]]))
    edited = {
        "shapes": [
            {"type": "cube", "name": "Crate"},
            {"position": [-2, 0, 0], "material": {"name": "Paint", "base_color_map": "grey.png"}},
            {"position": [0, 0, 3]},
        ],
        "lights": [LAMP | {"temperature": 2000}],
        "edits": [
            {"object": "Crate", "matrix": [1, 0, 0, 2, 0, 0.5, 0, 0, 0, 0, 1, 0]},
            {"object": 2, "visible": False},
            {"material": None, "base_color": [1, 0, 0]},
            {"material": "Paint", "base_color": [0, 1, 0], "base_color_map": None},
            {"light": 0, "temperature": None},
            {"light": 1, "type": "ambient"},
        ],
    }
    plain = {
        "shapes": [
            {"type": "cube", "position": [2, 0, 0], "scale": [1, 0.5, 1], "material": {"base_color": [1, 0, 0]}},
            {"position": [-2, 0, 0], "material": {"base_color": [0, 1, 0]}},
        ],
        "lights": [LAMP, {"type": "ambient"}],
    }
    assert np.allclose(photic.render(VIEW | edited, samples=4), photic.render(VIEW | plain, samples=4), atol=1e-5)


def test_paths_start_from_the_folder(photic):
    (photic.folder / "images").mkdir()
    (photic.folder / "images/red.png").write_bytes(png_of([[[255, 0, 0]] * 2]))
    for folder in ("images", str(photic.folder / "images") + "/"):
        photic.expect({"folder": folder, "environment": {"file": "red.png"}}, [1, 0, 0], samples=1)
    photic.refused({"folder": 1}, "folder must be")


@pytest.mark.parametrize(
    ("edit", "word"),
    [
        ({}, 'edits[0]: an edit needs an "object"'),
        ({"object": "Bal"}, 'the nearest is "Ball"'),
        ({"object": 1}, "below 1"),
        ({"object": 0.5}, "whole number"),
        ({"object": 0, "matrix": [1, 0, 0]}, "12 numbers"),
        ({"object": 0, "material": 0}, 'unknown key "material"'),
        ({"material": 0}, "below 0"),
        ({"material": None, "base_colour": 1}, '"base_color"'),
        ({"light": 1}, "below 1"),
        ({"light": 0, "position": [0, 0, 0]}, "no direction"),
    ],
)
def test_a_bad_edit_is_refused(photic, edit, word):
    photic.refused({"shapes": [{"name": "Ball"}], "edits": [edit]}, word)

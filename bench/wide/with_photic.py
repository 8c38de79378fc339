"""The cases through Photic's Python package."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

import photic
from wide import cases
from wide.cases import Case, Timer, fastest, hills

ENGINES: dict[str, photic.Engine] = {}


def new_scene(case: Case) -> photic.Scene:
    if case.device not in ENGINES:
        options: Any = {"device": case.device}
        ENGINES[case.device] = photic.Engine(**options)
    return photic.Scene(ENGINES[case.device])


def glance(scene: photic.Scene) -> photic.Render:
    scene.set_camera(position=cases.EYE, target=(0, 0, 0), fov_y=40)
    scene.set_environment(color=1)
    scene.commit()
    return photic.Render(scene, size=cases.GLANCE, samples=1, bounces=2, plain=True).converge()


def shot(case: Case, **options: Any) -> photic.Render:
    scene = new_scene(case)
    scene.load(case.file)
    scene.commit()
    usual: dict[str, Any] = {"size": cases.SHOT[case.size], "samples": cases.SAMPLES, "filter": "box"}
    return photic.Render(scene, **usual | options)


def again(render: photic.Render) -> Callable[[int], Any]:
    """Renders afresh, also for a seed that it has just had."""

    def run(seed: int) -> Any:
        render.set_options(seed=0)
        render.set_options(seed=seed)
        return render.converge().radiance()

    return run


def load(case: Case) -> float:
    return fastest(lambda: new_scene(case).load(case.file))


def decode(case: Case) -> float:
    return fastest(lambda: new_scene(case).add_texture(case.file))


def commit(case: Case) -> float:
    is_crowd = case.name == "instances"
    positions, normals, triangles = hills(200 if is_crowd else cases.TRIANGLES[case.size])
    places = cases.places(case.size)

    def run() -> None:
        scene = new_scene(case)
        item = scene.add_object(scene.add_mesh(positions, triangles, normals=normals))
        if is_crowd:
            item.set_instances(places, scales=0.02)
        glance(scene)

    return fastest(run)


def converge(case: Case) -> float:
    return cases.to_equal_error(again(shot(case)))


def output(case: Case) -> float:
    render, name = shot(case, aov=[case.name]), case.name
    run, read = again(render), render.output
    return fastest(lambda: (run(1), read(name)))  # type: ignore[arg-type]


def denoise(case: Case) -> float:
    render = shot(case, samples=1, size=[2 * side for side in cases.SHOT[case.size]])
    options: Any = {"denoise": case.name, "denoise_quality": "high"}
    render.display.set_options(**options)
    run = again(render)
    return fastest(lambda: (run(1), render.picture()))


def encode(case: Case) -> float:
    """The picture is a panorama of the image, so the time takes in tone mapping and replacing the file safely."""
    scene = new_scene(case)
    scene.set_environment(cases.picture(case.size))
    scene.set_camera(projection="equirectangular")
    scene.commit()
    render = photic.Render(scene, size=cases.IMAGE[case.size], samples=1, filter="box", plain=True).converge()
    render.display.set_options(denoise="none", bits=16 if case.name == "exr" else 0)
    return fastest(lambda: render.save(case.folder / f"photic.{case.name}"))


def live_scene(case: Case) -> tuple[photic.Scene, photic.Render, dict[str, Callable[[float], object]]]:
    scene = new_scene(case)
    count = cases.TRIANGLES[case.size] // 4
    positions, _, triangles = hills(count)
    poses = [hills(count, phase)[0].astype(np.float32) for phase in (0.1, 0.2)]
    ground, paint = scene.add_mesh(positions, triangles), scene.add_material()
    scene.add_object(ground, paint)
    small = scene.add_mesh(*hills(200)[::2])
    items = [scene.add_object(small, position=place, scale=0.02) for place in cases.places(case.size)]
    lamp = scene.add_light(position=(0, 3, 0))
    edits: dict[str, Callable[[float], object]] = {
        "camera": lambda x: scene.set_camera(position=(x, *cases.EYE[1:])),
        "material": lambda x: paint.set(base_color=x),
        "light": lambda x: lamp.set(intensity=x),
        "transform": lambda x: items[0].set_transform(np.diag([x, x, x, 10]) / 10),
        "vertices": lambda x: ground.move_vertices(poses[x > 0.15]),
    }
    return scene, glance(scene), edits


def edit(case: Case) -> float:
    scene, render, edits = live_scene(case)
    values = itertools.cycle((0.1, 0.2))
    return fastest(lambda: (edits[case.name](next(values)), scene.commit(), render.converge().radiance()))


def query(case: Case) -> float:
    _, render, _ = live_scene(case)
    positions, _, triangles = hills(cases.TRIANGLES[case.size])
    queries: dict[str, Callable[[], object]] = {
        "pick": lambda: render.pick(0.5, 0.5),
        "depths": lambda: render.sample_depths(0.5, 0.5, 0.1),
        "normals": lambda: ENGINES[case.device].make_normals(positions, triangles),
    }
    return fastest(queries[case.name])


TIMERS: dict[str, Timer] = {
    timer.__name__: timer for timer in (load, decode, commit, output, denoise, encode, edit, query)
}
TIMERS |= {"light": converge, "layer": converge}

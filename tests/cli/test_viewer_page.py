"""The viewer's page, in headless Chromium."""

import base64
import json

import numpy as np
import pytest

from viewer_client import Browser, wait_for
from viewing import MARKUP, picture_of, pixels_of, png_of, render_saved, save_panels

pytestmark = pytest.mark.slow

ENTER, SELECT_ALL = "\ue007", "\ue009a\ue000"
FRONT = ("--camera-position", "0,0,8", "--camera-target", "0,0,0", "--size", "96x96")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not Browser.is_installed():
        pytest.skip("there is no chromedriver; Debian has it in chromium-driver")
    browser = Browser(tmp_path_factory.mktemp("browser"))
    yield browser
    browser.close()


@pytest.fixture
def show(browser, view, tmp_path):
    """show(...) opens the panels in the page. The page's scripts must not fail."""

    def start(*flags, names=("Left", "Middle", "Right"), file="panels.glb", **screen):
        viewer = view(save_panels(tmp_path / file, names), *flags)
        browser.open(viewer.address, **{"width": 1000, "height": 600} | screen)
        return viewer

    yield start
    errors = [message for message in browser.errors() if "Failed to load resource" not in message]
    browser.command("/url", url="about:blank")
    assert not errors


def spot(browser, x=0.5, y=0.5):
    box = browser.run("return document.querySelector('#frame').getBoundingClientRect()")
    return round(box["left"] + x * box["width"]), round(box["top"] + y * box["height"])


def middle_color(browser):
    x, y = spot(browser)
    return pixels_of(browser.screenshot())[y - 8 : y + 8, x - 8 : x + 8, :3].mean((0, 1))


def enter(browser, option, text):
    browser.type(f"[data-option='{option}'] input[type=text]", SELECT_ALL + text + ENTER)


def wait_for_camera(viewer, check):
    wait_for(lambda: check(*(np.array(viewer.values("camera")[key]) for key in ("position", "target"))))


def drop(browser, files):
    script = """const data = new DataTransfer();
        for (const [name, text] of Object.entries(arguments[0]))
            data.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], name));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer: data, bubbles: true}));"""
    browser.run(script, {name: base64.b64encode(content).decode() for name, content in files.items()})


def download(browser, action, name):
    browser.click("#save")
    browser.click(f"[data-action={action}]")
    path = browser.downloads / name
    return wait_for(lambda: path.exists() and path.read_bytes())


def test_orbit_pick_edit_and_save(photic, browser, show):
    viewer = show(*FRONT)
    wait_for(lambda: middle_color(browser).argmax() == 1)

    browser.drag([spot(browser), spot(browser, 0.45), spot(browser, 0.4)])
    turned = 8 * np.array([np.sin(0.1 * np.pi), 0, np.cos(0.1 * np.pi)])
    wait_for_camera(viewer, lambda position, _: np.allclose(position, turned, atol=0.06))

    browser.drag([spot(browser)])
    wait_for(lambda: browser.texts(".item[aria-selected=true]") == ["Middle"] and browser.texts("#outline"))
    enter(browser, "material.base_color", "#2020ff")
    wait_for(lambda: middle_color(browser).argmax() == 2)
    browser.type("[data-option='material.base_metalness'] input[type=range]", "\ue010")  # the End key
    wait_for(lambda: viewer.values("material", 1)["base_metalness"] == 1)
    browser.click("[data-action=undo]")
    wait_for(lambda: viewer.values("material", 1)["base_metalness"] == 0)

    enter(browser, "material.base_weight", "7")
    wait_for(lambda: any("base_weight" in text for text in browser.texts(".toast.error")))
    assert browser.run("return document.querySelector('[aria-label=Weight][type=text]').value") == "1"

    shown = picture_of(viewer)
    assert np.array_equal(pixels_of(download(browser, "png", "panels.png")), shown)
    saved = download(browser, "json", "panels-view.json")
    assert json.loads(saved)["edits"] == [{"material": "Middle", "base_color": [0.01444, 0.01444, 1]}]
    assert np.array_equal(render_saved(photic, saved), shown)


def test_pan_zoom_focus_and_the_other_controls(browser, show):
    viewer = show(*FRONT)
    browser.drag([spot(browser), spot(browser, 0.5, 0.55)], button=2)
    wait_for_camera(viewer, lambda _, target: np.allclose(target, [0, 0.8 * np.tan(np.pi / 12), 0], atol=0.02))
    x, y = spot(browser)
    browser.devtools("Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, deltaX=0, deltaY=-200)
    wait_for_camera(viewer, lambda position, _: position[2] < 7)

    browser.type("body", "d")
    browser.drag([(x, y)])
    camera = wait_for(lambda: (values := viewer.values("camera"))["f_stop"] and values)
    assert camera["focus_distance"] == pytest.approx(camera["position"][2])

    browser.click("[data-tab=camera]")
    browser.click("[data-option='camera.projection'] [value=orthographic]")
    wait_for(lambda: viewer.values("camera")["height"])
    browser.click("[data-action=home]")
    wait_for_camera(viewer, lambda position, _: list(position) == [0, 0, 8])

    browser.click("[data-list=light]")
    browser.click("#add-light")
    enter(browser, "light.intensity", "5")
    wait_for(lambda: viewer.values("light")["intensity"] == 5)
    browser.type("#search", "vignette")
    assert browser.texts("#sections .label") == ["Vignette"]
    enter(browser, "display.vignette", "0.5")
    wait_for(lambda: viewer.values("display")["vignette"] == 0.5)

    browser.click("#output [value='2']")  # normals, which face the camera
    wait_for(lambda: np.allclose(middle_color(browser), [128, 128, 255], atol=6))
    assert browser.texts(".toast.error") == []


def test_markup_in_names_stays_text(browser, show):
    show(*FRONT, names=(None, MARKUP, None), file="<i id=taken>.glb")
    browser.drag([spot(browser)])
    wait_for(lambda: [text.startswith(MARKUP) for text in browser.texts("#sections h2")] == [True, True])
    assert browser.texts(".item .name") == ["Object 0", MARKUP, "Object 2"]
    browser.click("[data-list=material]")
    assert MARKUP in browser.texts(".item .name")
    drop(browser, {"<b id=taken>.glb": b"damaged"})
    wait_for(lambda: any("<b id=taken>.glb" in text for text in browser.texts(".toast.error")))
    assert browser.run("return [document.title, document.querySelector('#taken')]") == [
        "<i id=taken>.glb · Photic",
        None,
    ]


def test_drops_reloads_and_reconnecting(browser, show, tmp_path):
    viewer = show(*FRONT)
    save_panels(tmp_path / "panels.glb", ("Changed",))
    wait_for(lambda: browser.texts(".item .name") == ["Changed"])

    conditions = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
    browser.devtools("Network.enable")
    browser.devtools("Network.emulateNetworkConditions", offline=True, **conditions)
    save_panels(tmp_path / "panels.glb", ("While", "Away"))
    wait_for(lambda: browser.texts("#phase") == ["Offline"] and browser.texts("#banner"))
    browser.devtools("Network.emulateNetworkConditions", offline=False, **conditions)
    wait_for(lambda: browser.texts(".item .name") == ["While", "Away"] and not browser.texts("#banner"))

    drop(browser, {"red.png": png_of([[[255, 0, 0]] * 2])})
    wait_for(lambda: viewer.values("environment")["file"])
    drop(browser, {"notes.txt": b"", "other.glb": save_panels(tmp_path / "other.glb", ("Dropped",)).read_bytes()})
    wait_for(lambda: browser.texts("#file, .item .name") == ["other.glb", "Dropped"])
    assert viewer.values("environment")["file"].endswith("red.png")


def test_touch_on_a_phone(browser, show):
    viewer = show(*FRONT[:4], "--samples", 1, width=360, height=560, is_phone=True)
    wait_for(lambda: viewer.values("render")["size"][0] == 360)
    assert browser.run("return document.documentElement.scrollWidth") == 360

    browser.drag(*([spot(browser, 0.5 + side * reach) for reach in (0.1, 0.15, 0.2)] for side in (-1, 1)), kind="touch")
    wait_for_camera(viewer, lambda position, target: abs(np.linalg.norm(position - target) - 4) < 0.1)
    browser.drag([spot(browser), spot(browser, 0.5, 0.6), spot(browser, 0.5, 0.7)], kind="touch")
    wait_for_camera(viewer, lambda position, _: position[1] > 2)

    browser.click("[data-tab=scene]")
    browser.click(".item button")
    wait_for(lambda: not viewer.values("object", 0)["visible"])

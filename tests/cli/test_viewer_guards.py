"""Whom the viewer answers, and what it lets them reach. Each request goes to the viewer that its test has started."""

import json
import re
from pathlib import Path

import pytest

from viewer_client import RefusedError, exchange
from viewing import png_of, save_panels


@pytest.fixture
def viewer(view, tmp_path):
    return view(save_panels(tmp_path / "panels.glb"), "--size", "8x8", "--upload-limit", 1)


def test_it_listens_on_loopback_with_a_new_token_each_time(view, viewer):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", viewer.address)
    assert f"0100007F:{viewer.port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()
    assert view("--size", "8x8").root != viewer.root


def test_nothing_is_answered_without_the_token(viewer):
    status, page = exchange(viewer.port, "GET", viewer.root)
    assert (status, b"<title>Photic" in page) == (200, True)
    nearly = viewer.root[:-2] + ("0/" if viewer.root[-2] != "0" else "1/")
    for root in ("/", nearly, viewer.root[:-2] + "/", viewer.root[:-1] + "0/", "/x" + viewer.root):
        for method, name in (("GET", ""), ("GET", "main.js"), ("POST", "scene"), ("PUT", "1/a"), ("OPTIONS", "")):
            assert exchange(viewer.port, method, root + name) == (403, b"")


def test_host_and_origin_must_be_its_own(viewer):
    own = f"127.0.0.1:{viewer.port}"

    def status(**headers):
        return exchange(viewer.port, "POST", viewer.root + "scene", b"{}", **headers)[0]

    for host in (own, "localhost:9000", "[::1]:9000"):
        assert status(Host=host, Origin=f"http://{host}") == 200
    for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test", "192.0.2.1", ""):
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 403
    for origin in ("http://other.test", "null", "http://127.0.0.1:1", f"http://{own}.other.test"):
        assert status(Origin=origin) == 403


def test_it_serves_no_other_file(viewer, tmp_path):
    for name in ("panels.glb", "../panels.glb", "%2e%2e/panels.glb", str(tmp_path / "panels.glb"), "scene"):
        assert exchange(viewer.port, "GET", viewer.root + name) == (404, b"")
    with pytest.raises(RefusedError, match="format"):
        viewer.fetch("picture", format="/../a.png")
    assert not list(tmp_path.glob("photic-*"))


def test_neither_an_edit_nor_a_drop_can_read_another_file(viewer, tmp_path):
    private = tmp_path / "private.png"
    private.write_bytes(png_of([[[1, 2, 3]]]))
    for group, name in (
        ("environment", "file"),
        ("backdrop", "file"),
        ("display", "denoise_weights"),
        ("light", "ies"),
    ):
        with pytest.raises(RefusedError, match="must be a file of the scene"):
            viewer.edit(group, **{name: str(private)})
    for scene in (
        {"backdrop": {"file": str(private)}},
        {"backdrop": {"file": "../../../private.png"}},
        {"folder": str(tmp_path), "backdrop": {"file": "private.png"}},
        {"shapes": [{"material": {"base_color_map": str(private)}}]},
        {"models": [{"file": str(tmp_path / "panels.glb")}]},
    ):
        drop = viewer.drop({"scene.json": json.dumps(scene).encode()})
        with pytest.raises(RefusedError, match=r"private\.png|panels\.glb"):
            viewer.call("open", drop=drop, name="scene.json")
    for call, name in (("open", "../../../panels.glb"), ("offer", "../../../private.png"), ("offer", str(private))):
        with pytest.raises(RefusedError, match="cannot be called"):
            viewer.call(call, drop=drop, name=name)
    assert viewer.call("scene")["loads"] == 1


def test_an_upload_stays_in_its_folder(viewer, tmp_path):
    for name in ("../out", "a/../../out", "/out", "..\\out", "", "a/" * 20 + "out"):
        with pytest.raises(RefusedError, match="cannot be called"):
            viewer.drop({name: b""})
    assert not list(tmp_path.rglob("*out"))


def test_uploads_are_capped(viewer):
    with pytest.raises(RefusedError, match="--upload-limit"):
        viewer.call("drop", files=1, bytes=2**20)
    with pytest.raises(RefusedError, match="--upload-limit"):
        viewer.call("drop", files=1000, bytes=0)
    first = viewer.drop({"a": bytes(600_000)})
    with pytest.raises(RefusedError, match="--upload-limit"):
        viewer.drop({"b": bytes(600_000)})
    viewer.call("discard", drop=first)
    second = viewer.call("drop", files=1, bytes=600_000)["drop"]
    # Each is refused by its headers, before any of the body.
    for method, name in (("PUT", f"{second}/b"), ("POST", "edit")):
        assert exchange(viewer.port, method, viewer.root + name, Content_Length="600001")[0] == 400
        assert exchange(viewer.port, method, viewer.root + name, Transfer_Encoding="chunked")[0] == 411


def test_a_malformed_call_is_refused(viewer):
    for body in (b"", b"{", b"[]", b'{"group": 1}', b'{"group": "camera"}', b'{"group": "light", "number": -1}'):
        with pytest.raises(RefusedError):
            viewer.send("POST", "edit", body)
    with pytest.raises(RefusedError):
        viewer.edit("camera", position=[[[1] * 900] * 2, {}, None])
    with pytest.raises(RefusedError):
        viewer.call("cover", object=1e30)

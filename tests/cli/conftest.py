"""Fixtures of the end-to-end tests. PHOTIC_PROGRAM and PHOTIC_TEST_DEVICE choose the binary and the device."""

import os
from pathlib import Path

import pytest

from trial import Trial
from viewer_client import RefusedError, Viewer

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def photic(tmp_path):
    """The program and a scratch folder: photic.render(scene), .expect(scene, value), .refused(scene, word), ..."""
    program = Path(os.environ.get("PHOTIC_PROGRAM", ROOT / "build/photic")).resolve()
    return Trial(str(program), os.environ.get("PHOTIC_TEST_DEVICE", "cpu"), tmp_path, seed=0)


@pytest.fixture
def assets():
    """A folder of public models and images that is no part of the repository."""
    folder = Path(os.environ.get("PHOTIC_ASSETS", ROOT.parent / "shared/assets"))
    if not folder.is_dir():
        pytest.skip(f"no assets in {folder}; PHOTIC_ASSETS names another folder")
    return folder


@pytest.fixture
def view(photic):
    """view(scene, *flags) starts a viewer, which must end cleanly after the test."""
    started, quick = [], ("--samples", 2, "--denoise", "none", "--threads", 2)

    def start(*arguments):
        try:
            started.append(Viewer(photic.program, photic.folder, "--device", photic.device, *quick, *arguments))
        except RefusedError as refusal:
            if "built without the viewer" in str(refusal):
                pytest.skip("this build has no viewer")
            raise
        return started[-1]

    yield start
    for viewer in started:
        if viewer.process.returncode is None:
            viewer.stop()

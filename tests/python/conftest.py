"""Fixtures of the Python package's tests, which need build/python on PYTHONPATH."""

import os
import subprocess
import sys
import textwrap

import pytest

import photic


@pytest.fixture
def engine():
    with photic.Engine(device=os.environ.get("PHOTIC_TEST_DEVICE", "cpu")) as engine:
        yield engine


@pytest.fixture
def scene(engine):
    """Empty and black, through a camera that sees from -2 to 2 along -Z from z = 5."""
    scene = photic.Scene(engine)
    scene.set_camera(projection="orthographic", height=4, position=(0, 0, 5), target=(0, 0, 0))
    scene.set_environment(color=0)
    return scene


@pytest.fixture
def ball(scene):
    """A committed grey ball under a white sky."""
    scene.set_environment(color=1)
    ball = scene.add_object(scene.add_shape("sphere"), scene.add_material(name="Grey", base_color=0.5), name="Ball")
    scene.commit()
    return ball


@pytest.fixture
def run_script():
    """Runs code in a Python of its own, and gives what it prints."""

    def run(code, **variables):
        command = [sys.executable, "-c", textwrap.dedent(code)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60, env=os.environ | variables)
        assert result.returncode == 0, result.stderr
        assert "Exception ignored" not in result.stderr
        return result.stdout.strip()

    return run

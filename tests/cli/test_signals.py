"""The progress bar and interruption. On a terminal the program says what it is doing, so the tests wait for that."""

import contextlib
import json
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time

import numpy as np
import pytest

import pfm

SCENE = {"environment": {"color": [0.25, 0.5, 1]}}


class Terminal:
    def __init__(self, process, reader):
        self.process, self.reader, self.text = process, reader, ""

    def wait_for(self, pattern):
        while not re.search(pattern, self.text):
            assert select.select([self.reader], [], [], 60)[0], f"no {pattern} in {self.text!r}"
            self.text += os.read(self.reader, 4096).decode()


@contextlib.contextmanager
def on_terminal(photic, scene, *flags, columns=80):
    reader, writer = pty.openpty()
    termios.tcsetwinsize(writer, (24, columns))
    command = [photic.program, "render", photic.write(scene), "-o", "a.pfm", "--device", photic.device, *flags]
    process = subprocess.Popen(
        command, stderr=writer, cwd=photic.folder, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    os.close(writer)
    try:
        yield Terminal(process, reader)
    finally:
        process.kill()
        process.wait()
        os.close(reader)


def test_nothing_is_printed_without_a_terminal(photic):
    result = photic.run(SCENE, "a.pfm", "--time", 0.6)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_writes_the_picture_so_far(photic, number):
    with on_terminal(photic, SCENE, "--time", "1000", "--stats", "stats.json") as terminal:
        terminal.wait_for(r"\r\[[= ]+\] +\d+% +\d+ samples +1[56]:\d\d left")
        terminal.process.send_signal(number)
        terminal.wait_for(r"(?s) +\rphotic: interrupted.*wrote a\.pfm")
        assert terminal.process.wait(60) == 0
    assert np.allclose(pfm.read(photic.folder / "a.pfm"), [0.25, 0.5, 1], 1e-3)
    assert json.loads((photic.folder / "stats.json").read_text())["interrupted"]


def test_the_bar_fits_a_narrow_terminal(photic):
    with on_terminal(photic, SCENE, "--time", "1000", columns=40) as terminal:
        terminal.wait_for(r"left.*\r")
        assert max(map(len, terminal.text.split("\r"))) < 40


def test_a_second_signal_quits(photic):
    os.mkfifo(photic.folder / "unread")  # the program cannot finish while it waits to write its stats here
    with on_terminal(photic, SCENE, "--time", "1000", "--stats", "unread") as terminal:
        terminal.wait_for("left")
        terminal.process.send_signal(signal.SIGINT)
        terminal.wait_for("interrupted")
        time.sleep(0.2)
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.process.wait(60) == -signal.SIGINT


def test_a_signal_before_sampling_quits(photic):
    (photic.folder / "a.pfm").write_text("an earlier image")
    crowd = {"shapes": [{"type": "cube", "position": [i, 0, 0]} for i in range(200_000)]}
    with on_terminal(photic, crowd, "--time", "1000") as terminal:
        terminal.wait_for("Loading")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.process.wait(60) == -signal.SIGINT
    assert (photic.folder / "a.pfm").read_text() == "an earlier image"

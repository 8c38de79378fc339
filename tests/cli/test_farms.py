"""Checkpoints, parts and MPI."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import pfm
from measure import Measure

GLASS = {"transmission_weight": 1, "specular_roughness": 0}
ROOM = {
    "shapes": [
        {"type": "plane", "scale": 3},
        {"type": "plane", "position": [0, 2, -2], "rotation": [90, 0, 0], "scale": 3},
        {"type": "cube", "position": [0, 2.5, 0], "scale": [2, 0.1, 2]},
        {"type": "cube", "position": [0, 0.6, 0], "rotation": [20, 30, 0], "scale": 0.4, "material": GLASS},
    ],
    "lights": [{"type": "sphere", "position": [1, 2, 0.5], "intensity": 10}],
    "environment": {"color": 0.1},
    "camera": {"position": [0, 1.5, 3], "target": [0, 0.4, 0]},
    "render": {"size": [80, 64], "bounces": 5},
}


@pytest.fixture(autouse=True)
def in_folder(photic, monkeypatch):
    monkeypatch.chdir(photic.folder)
    photic.write(ROOM)


def command(photic, output, *flags, scene="scene.json"):
    return [photic.program, "render", scene, "-o", output, "--device", photic.device, *map(str, flags)]


def run(words, status=0, **options):
    result = subprocess.run(words, capture_output=True, text=True, timeout=200, check=False, **options)
    assert result.returncode == status, result.stderr
    return result


def render(photic, output, *flags, status=0):
    return run(command(photic, output, *flags), status).stderr


def merge(photic, *words, status=0):
    return run([photic.program, "merge", "--device", photic.device, *words], status).stderr


def read(name):
    return Path(name).read_bytes()


def stats():
    return json.loads(read("stats.json"))


def stamp(name):
    return Path(name).exists() and Path(name).stat().st_mtime_ns


def wait_for_change(name, before, process):
    while stamp(name) == before and process.poll() is None:
        time.sleep(0.001)


# ---- Checkpoints ----


@pytest.mark.slow
def test_fifty_kills_change_no_byte(photic):
    render(photic, "whole.pfm", "--samples", 40)
    render(photic, "other.pfm", "--samples", 40, "--caustics", "off")
    assert read("other.pfm") != read("whole.pfm"), "the scene must have photons"
    kills = advances = 0
    while True:
        flags = ["--samples", 40, "--checkpoint", "c", "--resume", "--threads", photic.rng.integers(1, 4)]
        before = stamp("c")
        with subprocess.Popen(command(photic, "cut.pfm", *flags, "--checkpoint-every", 0)) as process:
            if kills < 50:
                if photic.rng.random() < 0.8:
                    wait_for_change("c", before, process)
                time.sleep(photic.rng.uniform(0, 0.02))
                process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        kills += process.returncode != 0
        advances += process.returncode != 0 and stamp("c") != before
        if Path("cut.pfm").exists():
            assert read("cut.pfm") == read("whole.pfm")
            if kills >= 50:
                break
            for name in ("c", "cut.pfm"):
                Path(name).unlink()
    assert advances >= 20


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_checkpoint_and_no_picture(photic, number):
    words = command(photic, "a.pfm", "--samples", 10**6, "--checkpoint", "c", "--progress-json")
    with subprocess.Popen(
        words,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while json.loads(process.stdout.readline()).get("samples", 0) < 1:
            pass
        process.send_signal(number)
        assert "--resume goes on from c" in process.communicate()[1]
    assert process.returncode == 1
    assert not Path("a.pfm").exists()
    render(photic, "a.pfm", "--time", 1e-9, "--checkpoint", "c", "--resume", "--stats", "stats.json")
    assert stats()["samples"] >= 1


def test_a_finished_render_goes_on_to_a_higher_count(photic):
    render(photic, "whole.exr", "--samples", 16, "--aov", "depth,albedo")
    render(photic, "a.pfm", "--samples", 4, "--checkpoint", "c")
    render(photic, "more.exr", "--samples", 16, "--aov", "depth,albedo", "--checkpoint", "c", "--resume")
    assert read("more.exr") == read("whole.exr")


def test_a_checkpoint_outlives_a_forgotten_resume(photic):
    render(photic, "a.pfm", "--samples", 2, "--checkpoint", "c")
    good = read("c")
    assert "c.old" in render(photic, "a.pfm", "--samples", 1, "--checkpoint", "c")
    assert read("c.old") == good


def test_a_full_disk_keeps_the_last_checkpoint(photic):
    render(photic, "a.pfm", "--samples", 1, "--checkpoint", "c")
    good, names = read("c"), set(Path().iterdir())

    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) // 2, len(good) // 2))

    words = command(photic, "b.pfm", "--samples", 4, "--checkpoint", "c", "--resume", "--checkpoint-every", 0)
    assert "c: cannot write it" in run(words, 1, preexec_fn=fill_disk).stderr
    assert read("c") == good
    assert set(Path().iterdir()) == names


def test_a_wrong_checkpoint_is_refused_by_name_and_kept(photic):
    render(photic, "a.pfm", "--samples", 1, "--checkpoint", "night")
    good = read("night")
    flags = ["--checkpoint", "night", "--resume"]
    photic.refused(ROOM | {"environment": {"color": 0.2}}, "night: it belongs to another scene", *flags)
    photic.refused(ROOM, "option size", *flags, "--size", "64x80")
    photic.refused(ROOM, "another camera", *flags, "--camera", "auto")
    assert read("night") == good
    Path("night").write_bytes(good[:-1])
    photic.refused(ROOM, "night: it is damaged", *flags)


@pytest.mark.parametrize(
    ("word", "flags"),
    [
        ("needs --checkpoint", ["--resume"]),
        ("number of seconds", ["--checkpoint", "c", "--checkpoint-every", "soon"]),
        ("is an input", ["--checkpoint", "scene.json"]),
        ("both the checkpoint and an output", ["--checkpoint", "kept.png"]),
        ("absent/c", ["--checkpoint", "absent/c"]),
        ("FIRST-LAST", ["--sample-range", "4-3"]),
        ("FIRST-LAST", ["--sample-range", "4"]),
        ("passes sample 0", ["--sample-range", "0-1"]),
        ("--time", ["--sample-range", "0-0", "--time", 1]),
        ("must end in .photic", ["--sample-range", "0-0"]),
        ("auto, on or off", ["--mpi", "yes"]),
    ],
)
def test_bad_flags_are_refused(photic, word, flags):
    photic.refused(ROOM, word, *flags)


def test_each_shot_of_a_batch_has_its_own_checkpoint(photic):
    flags = ["--turntable", 2, "--samples", 8, "--checkpoint", "c", "--resume"]
    render(photic, "whole#.pfm", *flags)
    render(photic, "cut#.pfm", *flags, "--ray-budget", 50000, status=1)
    assert len(list(Path().glob("c.*"))) == 2
    render(photic, "cut#.pfm", *flags)
    assert [read(f"cut{i}.pfm") for i in range(2)] == [read(f"whole{i}.pfm") for i in range(2)]
    assert not list(Path().glob("c.*"))


def test_a_checkpoint_of_the_first_format_opens(photic):
    """The file holds 5 samples of its scene. It stands for users' files, so it is never made anew."""
    folder = Path(__file__).parent / "checkpoints"
    shutil.copy(folder / "format-1.photic", "c")
    scene = str(folder / "format-1.json")
    run(command(photic, "a.pfm", "--samples", 5, "--checkpoint", "c", "--resume", scene=scene))
    assert np.allclose(pfm.read(Path("a.pfm")), pfm.read(folder / "format-1.pfm"), rtol=1e-6)
    run(command(photic, "a.pfm", "--samples", 9, "--checkpoint", "c", "--resume", "--stats", "stats.json", scene=scene))
    assert stats()["samples"] == 9


# ---- Parts ----


def render_parts(photic, ranges, *flags):
    for text in ranges:
        render(photic, f"{text}.photic", "--sample-range", text, *flags)
    return [f"{text}.photic" for text in ranges]


def assert_like_a_single_render(photic, render_split):
    """Its difference from a single render is noise. Separate guides add about 5% to that here, where halves that
    shared their samples would add 41%."""
    singles, splits = [], []
    for seed in range(1, 5):
        render(photic, "a.pfm", "--samples", 128, "--seed", seed)
        singles.append(pfm.read(Path("a.pfm")))
        render_split("--samples", 128, "--seed", seed)
        splits.append(pfm.read(Path("b.pfm")))
    measure = Measure(np.mean(singles + splits, 0), trim=0.02)

    def noise(ones, others):
        return np.sqrt(np.mean([measure.noise([ones[i], others[k]]) for i, k in permutations(range(4), 2)]))

    single = noise(singles, singles)
    assert noise(splits, splits) / single == pytest.approx(1, abs=0.1)
    assert noise(singles, splits) / single == pytest.approx(1, abs=0.1)
    differences = np.clip((singles[0] - splits[1]) * measure.scale, -1, 1).mean(2)
    assert abs(differences.mean()) < 5 * differences.std() / np.sqrt(differences.size)


@pytest.mark.slow
def test_merged_ranges_have_the_error_of_a_single_render(photic):
    def render_split(*flags):
        assert not merge(photic, *render_parts(photic, ["72-127", "0-71"], *flags), "-o", "b.pfm")

    assert_like_a_single_render(photic, render_split)


def test_a_merge_has_the_outputs_and_the_denoising_of_a_single_render(photic):
    """Plain parts take the very samples of a single render. The merge recalls their flags, from another folder."""
    pfm.write(Path("sky.pfm"), np.full((2, 4, 3), 0.5))
    flags = ["--plain", "--samples", 6, "--environment", "sky.pfm", "--aov", "depth,normal", "--denoise", "jnlm"]
    render(photic, "a.pfm", *flags)
    parts = render_parts(photic, ["0-0", "1-4", "5-5"], *flags)
    Path("far").mkdir()
    run([photic.program, "merge", *(f"../{part}" for part in parts), "-o", "../b.pfm"], cwd="far")
    for name in ("pfm", "depth.pfm", "normal.pfm"):
        assert np.allclose(pfm.read(Path(f"a.{name}")), pfm.read(Path(f"b.{name}")), rtol=2e-3, atol=1e-4)


def test_a_merge_refuses_wrong_parts_and_tells_of_missing_ones(photic):
    first, second, third = render_parts(photic, ["0-1", "1-2", "4-5"])
    assert "1-2.photic: it overlaps another part in the samples 1-1" in merge(
        photic, first, second, "-o", "b.pfm", status=2
    )
    render(photic, "other.photic", "--sample-range", "2-3", "--bounces", 2)
    assert "other.photic: it was rendered with another value of the option bounces" in merge(
        photic, first, "other.photic", "-o", "b.pfm", status=2
    )
    assert "is an input" in merge(photic, first, third, "-o", "b.pfm", "--stats", third, status=2)
    Path("scene.json").rename("moved.json")
    assert "--scene-file" in merge(photic, first, third, "-o", "b.pfm", status=2)
    assert not Path("b.pfm").exists()
    assert "hold 4 of the 6 samples" in merge(photic, first, third, "-o", "b.pfm", "--scene-file", "moved.json")


def test_parts_of_one_view_keep_it(photic):
    Path("quad.obj").write_text("v 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\n")
    flags = ["--plain", "--samples", 2, "--size", "16x16", "--fit", "--views", 1, "--view-seed", 5]
    run(command(photic, "a#.pfm", *flags, scene="quad.obj"))
    run(command(photic, "#.photic", *flags, "--sample-range", "0-1", scene="quad.obj"))
    merge(photic, "0.photic", "-o", "b#.pfm")
    assert read("a0.pfm") == read("b0.pfm")
    assert Path("b0.camera.json").exists()
    words = command(photic, "#.photic", "--views", 2, "--sample-range", "0-1", scene="quad.obj")
    assert "splits one picture" in run(words, 2).stderr


def test_a_merge_can_be_resumed(photic):
    render(photic, "a.pfm", "--plain", "--samples", 8)
    merge(photic, *render_parts(photic, ["0-2", "3-4"], "--plain"), "-o", "b.pfm", "--checkpoint", "c")
    render(photic, "b.pfm", "--plain", "--samples", 8, "--checkpoint", "c", "--resume")
    assert_same_samples()


def assert_same_samples():
    assert np.allclose(pfm.read(Path("a.pfm")), pfm.read(Path("b.pfm")), rtol=1e-4, atol=1e-6)


# ---- MPI ----


@pytest.fixture
def mpiexec(photic, monkeypatch):
    """Starts one rank for each command, on loopback."""
    launcher = shutil.which("mpiexec", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    if not launcher or not Path(photic.program).with_name("libphotic-mpi.so").exists():
        pytest.skip("this build has no MPI")
    for name, value in {"HYDRA_IFACE": "lo", "FI_TCP_IFACE": "lo", "UCX_TLS": "self,sm"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # MPI's own
    Path("mpi.supp").write_text("interceptor_via_fun:MPIDI_UCX_comm_addr_exchange\n")  # reads past its own buffer
    monkeypatch.setenv("ASAN_OPTIONS", f"suppressions={photic.folder}/mpi.supp")

    def launch(*commands, status=0):
        return run([launcher, *[word for words in commands for word in (":", "-n", "1", *words)][1:]], status)

    return launch


@pytest.mark.slow
def test_two_ranks_have_the_error_of_a_single_render(photic, mpiexec):
    def render_split(*flags):
        mpiexec(*2 * [command(photic, "b.pfm", *flags, "--stats", "stats.json")])
        assert stats()["samples"] == sum(rank["samples"] for rank in stats()["ranks"]) == 128
        assert all(rank["samples"] > 0 for rank in stats()["ranks"])
        assert sum(rank["threads"] for rank in stats()["ranks"]) == max(2, len(os.sched_getaffinity(0)))

    assert_like_a_single_render(photic, render_split)


def test_ranks_take_each_sample_once_across_checkpoints(photic, mpiexec):
    flags = ["--plain", "--checkpoint", "c", "--resume"]
    render(photic, "a.pfm", "--plain", "--samples", 40)
    render(photic, "b.pfm", *flags, "--samples", 40, "--ray-budget", 100000, status=1)
    mpiexec(*3 * [command(photic, "b.pfm", *flags, "--samples", 31, "--checkpoint-every", 0.01)])
    render(photic, "b.pfm", *flags, "--samples", 40)
    assert_same_samples()


@pytest.mark.slow
def test_a_fast_rank_takes_more(photic, mpiexec):
    """The slow one, which leads, is stopped for most of the time."""
    words = command(photic, "b.pfm", "--plain", "--samples", 200, "--stats", "stats.json", "--threads", 1)
    stutter = '"$@" & while kill -STOP $! 2>/dev/null; do sleep 0.04; kill -CONT $!; sleep 0.005; done; wait $!'
    mpiexec(["sh", "-c", stutter, "sh", *words], words)
    slow, fast = (rank["samples"] for rank in stats()["ranks"])
    assert slow + fast == 200
    assert fast > slow


@pytest.mark.parametrize("goal", [["--noise-threshold", 0.05], ["--time", 0.3], ["--time", 100, "--samples", 24]])
def test_ranks_share_an_adaptive_render(photic, mpiexec, goal):
    render(photic, "a.pfm", "--samples", 32)
    flags = ["--stats", "stats.json", "--checkpoint", "c", "--checkpoint-every", 0.15]
    mpiexec(*2 * [command(photic, "b.pfm", *goal, *flags)])
    assert stats()["samples"] == pytest.approx(sum(rank["samples"] for rank in stats()["ranks"]))
    assert all(rank["samples"] > 0 for rank in stats()["ranks"])
    # Means, since a slow machine fits few samples into the time, and then most pixels are darker than their mean.
    assert pfm.read(Path("b.pfm")).mean() / pfm.read(Path("a.pfm")).mean() == pytest.approx(1, abs=0.05)


@pytest.mark.slow
def test_photons_may_take_longer_than_the_time_between_checkpoints(photic, mpiexec):
    """With one rank, since others would take the samples that it never gets to."""
    flags = ["--mpi", "on", "--threads", 1, "--size", "768x512", "--noise-threshold", 0.01, "--samples", 4]
    mpiexec(command(photic, "b.pfm", *flags, "--checkpoint", "c", "--checkpoint-every", 0, "--stats", "stats.json"))
    assert 3 < stats()["ranks"][0]["samples"] < 5


def test_cpu_and_gpu_ranks_mix(photic, mpiexec, monkeypatch):
    """The stand-in driver has one GPU, which falls to the first rank."""
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path(photic.program).parent / "tests/fake_cuda"))
    if "no CUDA kernels" in photic.call("devices").stdout:
        pytest.skip("built with PHOTIC_CUDA=OFF")
    flags = ["--plain", "--samples", 8, "--device", "auto", "--stats", "stats.json"]
    render(photic, "a.pfm", *flags)
    mpiexec(*2 * [command(photic, "b.pfm", *flags)])
    assert [rank["device"] for rank in stats()["ranks"]] == ["cuda", "cpu"]
    assert np.isclose(pfm.read(Path("a.pfm")), pfm.read(Path("b.pfm")), 2e-3, 1e-4).mean() > 0.98


def test_ranks_deal_out_a_sequence(photic, mpiexec):
    flags = ["--turntable", 9, "--samples", 2, "--size", "16x16", "--progress-json"]
    render(photic, "a#.pfm", *flags)
    events = map(json.loads, mpiexec(*2 * [command(photic, "b#.pfm", *flags)]).stdout.splitlines())
    assert sum(event["event"] == "finished" for event in events) == 9
    assert [read(f"a{i}.pfm") for i in range(9)] == [read(f"b{i}.pfm") for i in range(9)]


def test_a_failing_rank_ends_the_job_without_a_result(photic, mpiexec):
    words = command(photic, "b.pfm", "--samples", 4)
    assert "rank 1: its scenes or flags differ" in mpiexec(words, [*words, "--seed", "1"], status=2).stderr
    Path("far").mkdir()
    elsewhere = ["-wdir", str(photic.folder / "far"), *words]
    assert "rank 1: scene.json" in mpiexec(words, elsewhere, status=2).stderr
    Path("far/scene.json").write_text(json.dumps(ROOM | {"lights": []}))
    assert "rank 1: scene.json differs" in mpiexec(words, elsewhere, status=2).stderr
    assert not list(Path().rglob("b.pfm"))


def test_the_program_does_not_link_mpi(photic):
    assert "mpi" not in run(["ldd", photic.program]).stdout.replace(str(Path(photic.program).parent), "")

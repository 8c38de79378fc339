"""Owners, threads, callbacks and Ctrl-C: nothing that Python code does may crash or hang the process."""

import copy
import gc
import threading

import pytest

import photic

ENDLESS = {"size": (32, 32), "samples": 10**9}


def test_a_render_keeps_its_scene_and_engine_alive():
    scene = photic.Scene(photic.Engine(device="cpu"))
    scene.set_environment(color=2)
    scene.commit()
    render = photic.Render(scene, size=(2, 2), samples=1)
    del scene
    gc.collect()
    assert render.converge().radiance()[0, 0, 0] == 2


@pytest.mark.parametrize("way", ["close", "del", "cycle"])
def test_all_memory_returns(engine, way):
    def work():
        scene = photic.Scene(engine)
        scene.add_object(scene.add_shape("sphere"))
        scene.commit()
        render = photic.Render(scene, size=(8, 8), samples=1).converge()
        render.display.set_options(denoise="jnlm")
        render.picture()
        if way == "close":
            scene.close()
            return render
        if way == "cycle":
            scene.cycle = render
        return None

    work()  # The engine keeps what it makes for its first render.
    gc.collect()
    before = engine.stats.bytes
    kept = work()
    if way == "cycle":
        gc.collect()
    assert (engine.stats.bytes, kept is None) == (before, way != "close")


def test_closing_an_owner_closes_its_dependants(engine, scene, ball):
    render, display = photic.Render(scene), photic.Display(engine)
    engine.close()
    engine.close()
    uses = (scene.commit, ball.remove, render.converge, render.cancel, render.picture, display.cancel)
    for use in (*uses, lambda: photic.Scene(engine), lambda: photic.Render(scene), lambda: photic.Loop(scene)):
        with pytest.raises(photic.InvalidError, match="closed"):
            use()


def test_a_handle_is_not_copied(scene):
    with pytest.raises(TypeError):
        copy.copy(scene)


def test_a_callback_may_read_close_cancel_or_raise_but_not_edit(engine, scene, ball):
    render = photic.Render(scene, **ENDLESS)
    with pytest.raises(photic.InvalidError, match="callback"):
        render.converge(lambda stats: ball.remove())
    with pytest.raises(photic.InvalidError, match="callback"):
        render.converge(lambda stats: render.set_options(size=(2, 2)))
    with pytest.raises(ZeroDivisionError):
        render.converge(lambda stats: 1 / 0)
    with pytest.raises(photic.CancelledError):
        render.converge(lambda stats: stats.samples < 1 or bool(render.radiance().mean() < 0.5))
    calls = []
    with pytest.raises(photic.CancelledError):
        render.converge(lambda stats: calls.append(engine.close()) or len(calls) < 2)


def test_other_threads_run_during_a_render_and_their_edits_wait(scene, ball):
    render, started, order = photic.Render(scene, **ENDLESS), threading.Event(), []

    def converge():
        with pytest.raises(photic.CancelledError):
            render.converge(lambda stats: started.set())

    threads = [threading.Thread(target=converge), threading.Thread(target=lambda: order.append(ball.remove()))]
    threads[0].start()
    started.wait()
    threads[1].start()
    threads[1].join(0.05)
    assert order == []
    render.cancel()
    for thread in threads:
        thread.join()
    assert scene.objects == []


# The timer's thread can only send the signal if the GIL is free.
INTERRUPTED = """
    import os, signal, threading, photic
    scene = photic.Scene(photic.Engine(device="cpu", threads=1))
    scene.add_object(scene.add_shape("cube"))
    scene.commit()
    render = photic.Render(scene, size=(16, 16), samples=10**9)
    def interrupt_soon():
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
"""


@pytest.mark.parametrize(
    "call", ["converge()", "converge(True)", "refine(1000)", "converge(lambda stats: render.output('shadow'))"]
)
def test_ctrl_c_raises_and_keeps_the_samples(run_script, call):
    code = f"""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    render.set_options(aov=["shadow"], aov_samples=65536)
    render.refine(0.05)
    try:
        interrupt_soon()
        render.{call}
    except KeyboardInterrupt:
        samples = render.stats.samples
        render.refine(0.1)
        print(render.stats.samples > samples > 0)
    """
    assert run_script(INTERRUPTED + code) == "True"


def test_a_handler_that_does_not_raise_lets_the_render_go_on(run_script):
    code = """
    signals = []
    signal.signal(signal.SIGINT, lambda *_: signals.append(1))
    render.set_options(time=0.5)
    interrupt_soon()
    print(render.converge().stats.progress, signals)
    """
    assert run_script(INTERRUPTED + code) == "1.0 [1]"

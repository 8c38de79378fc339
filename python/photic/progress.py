"""A progress bar for terminals and notebooks."""

import sys

from _photic.records import RenderStats

WIDTH = 30


def show_progress(stats: RenderStats) -> None:
    bar = "=" * int(stats.progress * WIDTH)
    left = stats.sampling_seconds * (1 - stats.progress) / stats.progress if stats.progress else 0
    time = f"{left // 60:.0f}:{left % 60 // 1:02.0f} left" if left else ""
    line = f"[{bar:{WIDTH}}] {int(100 * stats.progress):3}%  {int(stats.samples)} samples  {time:12}"
    print(f"\r{line}", end="", file=sys.stderr, flush=True)


def end_progress(stats: RenderStats) -> None:
    show_progress(stats)
    print(file=sys.stderr)

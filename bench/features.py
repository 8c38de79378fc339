#!/usr/bin/env python3
"""Times each feature through each interface, on a tiny and a huge input, beside the fastest peer that does the same.

features.py build FOLDER [WORD...]

FOLDER keeps the inputs and the times. Words pick cases, as in: load ply. The worst gap comes first.
"""

import argparse
import importlib
import importlib.util
import json
import os
import sys
import time
from pathlib import Path

from peers import read_json, run
from wide import cases, inputs

OURS = ("c", "photic", "command")
PEERS = {"blender": "bpy", "mitsuba": "mitsuba", "pillow": "PIL"}


def time_side(side: str, args: argparse.Namespace) -> None:
    """Runs in a process of its own, since the programs bring clashing libraries."""
    start = time.perf_counter()
    module = importlib.import_module(f"wide.with_{side}")
    record = args.folder / f"{side}-{args.device}.json"
    times = (read_json(record) if record.exists() else {}) | {"start": time.perf_counter() - start}
    if side == "blender":
        module.make_missing_inputs(args.folder)
    for kind, timer in module.TIMERS.items():
        for case in (cases.Case(kind, n, s, args.folder, args.device) for n in cases.NAMES[kind] for s in cases.SIZES):
            if set(args.words) <= set(case.key.split()) and case.file.exists():
                try:
                    times[case.key] = timer(case)
                except NotImplementedError:
                    times[case.key] = None
    record.write_text(json.dumps(times, indent=1))
    os._exit(0)


def report(args: argparse.Namespace) -> None:
    records = {side: args.folder / f"{side}-{args.device}.json" for side in (*OURS, *PEERS)}
    times = {side: read_json(record) if record.exists() else {} for side, record in records.items()}
    rows = []
    for key, own in times["photic"].items():
        if key == "start" or not set(args.words) <= set(key.split()):
            continue
        theirs, peer = min(((times[side][key], side) for side in PEERS if times[side].get(key)), default=(0, ""))
        rows.append((theirs / own if peer else float("inf"), key, theirs, peer))
    print(f"{'milliseconds':28}{'C':>10}{'Python':>10}{'command':>10}{'peer':>10}  {'':8} peer / Python")
    for ratio, key, theirs, peer in sorted(rows):
        cells = "".join(f"{1e3 * t:10.3f}" if t else " " * 10 for t in (*(times[s].get(key) for s in OURS), theirs))
        print(f"{key:28}{cells}  {peer:8}" + (f"{ratio:7.2f}" if peer else ""))
    print("A command's time takes in its start. Importing a peer takes:", end="")
    print(",".join(f" {side} {1e3 * times[side]['start']:.0f} ms" for side in PEERS if times[side]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--sides", nargs="*", default=[*PEERS, *OURS], help="time only these; the rest are remembered")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    args = parser.parse_args()
    args.folder = args.folder.resolve()
    if args.side:
        time_side(args.side, args)
    os.environ["PHOTIC_PROGRAM"] = str(args.build.resolve() / "photic")
    os.environ["PYTHONPATH"] = os.pathsep.join([str(args.build.resolve() / "python"), *sys.path])
    inputs.write_all(args.folder, os.environ["PHOTIC_PROGRAM"])
    for side in args.sides:
        if side in OURS or importlib.util.find_spec(PEERS[side]):
            # A checkout's library must bring its own libstdc++ before NumPy brings the system's.
            preload = args.build.resolve() / "libphotic.so" if side in ("c", "photic") else ""
            run("env", f"LD_PRELOAD={preload}", sys.executable, *sys.argv, "--side", side)
    report(args)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Check Photic against scenes whose right answers are known in closed form (see cases/).

    conformance.py build/photic [GROUP_OR_CASE ...] [--seed N] [--device cuda]

The seed draws each case's parameters; every seed must pass.
With `cycles` in place of the program, the cases check how the races translate scenes for Cycles.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import GROUPS
from peers import CyclesTrial
from trial import Trial


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    everything = [(group, case) for group, cases in GROUPS.items() for case in cases]
    if unknown := set(args.names).difference(GROUPS, (case.__name__ for _, case in everything)):
        parser.error(f"no such group or case: {', '.join(unknown)}; the groups are {', '.join(GROUPS)}")
    chosen = [(group, case) for group, case in everything if not args.names or {group, case.__name__} & set(args.names)]
    trial = CyclesTrial if args.program == "cycles" else Trial
    failed = skipped = 0
    for group, case in chosen:
        with tempfile.TemporaryDirectory() as folder:
            try:
                case(trial(args.program, args.device, Path(folder), args.seed))
                print(f"ok    {group}/{case.__name__}", flush=True)
            except NotImplementedError as error:
                skipped += 1
                print(f"skip  {group}/{case.__name__}: {error}", flush=True)
            except (AssertionError, OSError, KeyError, subprocess.TimeoutExpired) as error:
                failed += 1
                print(f"FAIL  {group}/{case.__name__}: {error}", flush=True)
    print(f"{len(chosen) - failed - skipped} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())

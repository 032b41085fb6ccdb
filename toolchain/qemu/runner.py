"""A minimal test runner: runs each case in a fresh folder, and prints a summary."""

import shutil
import signal
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

from toolchain.qemu.failure import Failure

OUTPUT = Path("target/smoke")

Case = Callable[[Path], None]


def run(cases: Mapping[str, Case]) -> NoReturn:
    # Turn SIGTERM into an exception, so that the context managers stop QEMU and the server.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    passes = [_run_case(name, case) for name, case in cases.items()]
    print(f"{passes.count(True)} passed, {passes.count(False)} failed")
    sys.exit(0 if all(passes) else 1)


def _run_case(name: str, case: Case) -> bool:
    folder = OUTPUT / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    print(f"{name}:", flush=True)
    start = time.monotonic()
    try:
        case(folder)
    except Failure as failure:
        # The folder may be inaccessible on a CI machine, so print the end of each log too.
        for log in sorted(folder.glob("*.log")):
            for line in log.read_text(errors="replace").splitlines()[-10:]:
                print(f"  {log.name}: {line}")
        print(f"  FAILED: {failure}. See {folder}/", flush=True)
        return False
    print(f"  ok, in {time.monotonic() - start:.0f} s", flush=True)
    return True

"""Times `opsmith run` beside plain code and prints Markdown tables. Run it through `make bench`."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "build/bench"
KERNELS = ROOT / "bench/kernels"
RUN = [str(ROOT / "build/bin/opsmith"), "run"]
MI = 1 << 20

# Title, arguments of vector.asc, and whether the plain loop does the same job.
VECTOR_CASES = [
    ("add, 64 Mi floats, 8 KiB tiles", ("add", 64 * MI, 2048), True),
    ("add, 640 Mi floats, 8 KiB tiles", ("add", 640 * MI, 2048), True),
    ("add, 16 Mi floats, 256-byte tiles", ("add", 16 * MI, 64), True),
    ("add, 64 Mi floats, half of each tile uninitialised", ("padded", 64 * MI, 2048), True),
    ("SiLU gate in five calls, 64 Mi halves", ("silu", 64 * MI, 4096), False),
    ("dot product of each tile, 64 Mi floats", ("row-sums", 64 * MI, 2048), False),
    ("add by `GetValue` in UB, 16 Mi floats", ("scalar-ub", 16 * MI, 2048), True),
    ("add through `__gm__` pointers, 16 Mi floats", ("scalar-gm", 16 * MI, 2048), True),
]

SGEMM = """
import sys, timeit, numpy
a = numpy.ones((int(sys.argv[1]),) * 2, numpy.float32)
b, c = a.copy(), a.copy()
print(f"seconds={min(timeit.repeat(lambda: numpy.matmul(a, b, out=c), number=1, repeat=7))}")
"""


def launch_seconds(*command: object) -> tuple[float, float]:
    """The best launch's time as the program prints it, and the peak memory in MB."""
    timed = ["/usr/bin/time", "--format", "%M", *map(str, command)]
    done = subprocess.run(timed, check=True, capture_output=True, text=True)
    return float(re.findall(r"seconds=([\d.e-]+)", done.stdout)[0]), int(done.stderr.split()[-1]) * 1024 / 1e6


def print_launches() -> None:
    plain = WORK / "plain_add"
    subprocess.run(["g++", "-O3", str(KERNELS / "plain_add.cc"), "-o", str(plain)], check=True)
    print("| Kernel, all checks on | Launch, s | Plain code, s | Ratio | Peak MB |\n|---|--:|--:|--:|--:|")

    def row(title: str, source: str, arguments: tuple[object, ...], peer: list[object] | None) -> None:
        command = [*RUN, str(KERNELS / source), "--memory-limit", "12", "--", *arguments]
        seconds, megabytes = min(launch_seconds(*command) for _ in range(2))
        other = min(launch_seconds(*peer)[0] for _ in range(2)) if peer else None
        beside = f"{other:.4f} | {seconds / other:.2f}" if other else " | "
        print(f"| {title} | {seconds:.4f} | {beside} | {megabytes:.0f} |", flush=True)

    for title, arguments, has_peer in VECTOR_CASES:
        row(title, "vector.asc", arguments, [plain, arguments[1]] if has_peer else None)
    for size in (2048, 4608):
        row(f"fp16 matmul, {size}^3", "matmul.asc", (size,), [sys.executable, "-c", SGEMM, size])


def print_turnaround() -> None:
    source = Path(shutil.copy(ROOT / "examples/tiled-add/add.asc", WORK))

    def seconds(edit: bool) -> float:
        if edit:
            source.write_text(f"{source.read_text()}int edit_{time.time_ns()};\n")
        start = time.perf_counter()
        subprocess.run([*RUN, str(source)], check=True, capture_output=True)
        return time.perf_counter() - start

    os.environ["XDG_CACHE_HOME"] = str(WORK / "cache")
    shutil.rmtree(WORK / "cache", ignore_errors=True)
    print("\n| `opsmith run add.asc`, to the verdict | s |\n|---|--:|")
    print(f"| With an empty cache | {seconds(edit=False):.2f} |")
    print(f"| After an edit | {min(seconds(edit=True) for _ in range(5)):.2f} |")
    print(f"| With nothing changed | {min(seconds(edit=False) for _ in range(5)):.3f} |")


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    print_launches()
    print_turnaround()

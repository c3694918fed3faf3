"""Times `opsmith diagnose` beside its peers and prints a Markdown table. Run it through `make bench`."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from synthesize import repeated_rows, write_database, write_table

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "build/bench"
DATA = Path(os.environ.get("OPSMITH_DATA", ROOT.parent / "shared/data"))
REAL = DATA / "ascend-profiles/msinsight/910b-llm-train/rank_2_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv"
SOURCE = REAL if REAL.exists() else ROOT / "examples/synthetic-training-step/rank_1/kernel_details.csv"


@dataclass
class Case:
    title: str
    file: str
    rows: int
    shapes: int = 0
    keep_starts: bool = False
    options: tuple[str, ...] = ()
    peers: tuple[str, ...] = ("polars", "duckdb")


CASES = [
    Case("one step", "step.csv", 2587),
    Case("1,000,000 rows", "1m.csv", 10**6),
    Case("the same with repeating start times", "1m-repeats.csv", 10**6, keep_starts=True),
    Case("10,000,000 rows", "10m.csv", 10**7),
    Case("1,000,000 rows, 100,000 shapes", "shapes.csv", 10**6, shapes=130_000),
    Case("1,000,000 tasks in SQLite", "1m.db", 10**6, peers=("sqlite",)),
    Case("1,000,000 rows, `--tasks` as JSON", "1m.csv", 10**6, options=("--tasks", "--format", "json"), peers=()),
    Case("100,000 shapes as JSON", "shapes.csv", 10**6, shapes=130_000, options=("--format", "json"), peers=()),
]


def prepare(case: Case) -> Path:
    path = WORK / f"{SOURCE.parent.parent.name}-{case.file}"
    if not path.exists():
        print(f"making {path.name}", file=sys.stderr)
        draft = path.with_suffix(".draft")
        draft.unlink(missing_ok=True)
        write = write_database if path.suffix == ".db" else write_table
        write(draft, repeated_rows(SOURCE, case.rows, case.shapes, case.keep_starts))
        draft.rename(path)
        os.sync()
    return path


def best_seconds(command: list[str], runs: int) -> float:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def peak_megabytes(command: list[str]) -> float:
    timed = ["/usr/bin/time", "--format", "%M", *command]
    report = subprocess.run(timed, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True).stderr
    return int(report.split()[-1]) * 1024 / 1e6


def measure(case: Case) -> str:
    path = prepare(case)
    runs = 3 if case.rows > 10**6 else 9
    floor = best_seconds(["wc", "-l", str(path)], runs)
    ours = [str(ROOT / "build/bin/opsmith"), "diagnose", str(path), *case.options]
    seconds = best_seconds(ours, runs)
    peers = []
    fastest_process = fastest_query = float("inf")
    for peer in case.peers:
        command = [sys.executable, str(ROOT / "bench/peers.py"), peer, str(path)]
        process = best_seconds([*command, "once"], runs // 3)
        query = min(float(subprocess.check_output(command)) for _ in range(runs // 3))
        fastest_process, fastest_query = min(fastest_process, process), min(fastest_query, query)
        peers.append(f"{peer} {process:.3f} ({query:.3f})")
    lead = f"{fastest_process / seconds:.1f}x ({fastest_query / seconds:.1f}x)" if peers else ""
    size = f"{path.stat().st_size / 1e6:.0f}"
    cells = [case.title, size, f"{seconds:.3f}", f"{peak_megabytes(ours):.0f}", ", ".join(peers), lead, f"{floor:.3f}"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    origin = "a real training step" if SOURCE == REAL else "the synthetic example"
    cores = len(os.sched_getaffinity(0))
    print(f"Rows from {origin}; {cores} cores; Polars {version('polars')}, DuckDB {version('duckdb')}.\n")
    print("| Input | MB | opsmith, s | Peak MB | Peers, s: process (warm query) | opsmith's lead | `wc -l`, s |")
    print("|---|--:|--:|--:|---|--:|--:|")
    for case in CASES:
        print(measure(case), flush=True)


if __name__ == "__main__":
    main()

"""A group-by with median in another tool: `peers.py TOOL FILE` prints the query's own seconds.

Each tool gets its fastest known settings. The query runs three times in one process, and the best counts.
With a third argument it runs once, to time the process as a whole.
"""

import importlib
import sqlite3
import sys
import time


def polars(path: str) -> None:
    pl = importlib.import_module("polars")
    table = pl.scan_csv(path, infer_schema=False, schema_overrides={"Duration(us)": pl.Float64})
    table.group_by("Type", "Input Shapes").agg(pl.col("Duration(us)").median()).collect(engine="streaming")


def duckdb(path: str) -> None:
    query = 'SELECT "Type", "Input Shapes", median("Duration(us)") FROM read_csv(?, sample_size = 100) GROUP BY ALL'
    importlib.import_module("duckdb").execute(query, [path]).fetchall()


def sqlite(path: str) -> None:
    """SQLite has no median, and this leaves the counters unread."""
    query = """SELECT opType, inputShapes, avg(endNs - startNs)
               FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId) GROUP BY 1, 2"""
    sqlite3.connect(path).execute(query).fetchall()


def main() -> None:
    query = {"polars": polars, "duckdb": duckdb, "sqlite": sqlite}[sys.argv[1]]
    seconds = []
    for _ in range(1 if len(sys.argv) > 3 else 3):
        start = time.perf_counter()
        query(sys.argv[2])
        seconds.append(time.perf_counter() - start)
    print(min(seconds))


if __name__ == "__main__":
    main()

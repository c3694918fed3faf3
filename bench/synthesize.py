"""Large synthetic profiles for the benchmarks, made by repeating a real step."""

import csv
import random
import sqlite3
from collections.abc import Iterator
from pathlib import Path

Row = list[str]


def repeated_rows(source: Path, rows: int, shapes: int, keep_starts: bool) -> Iterator[Row]:
    """Yields the header, then the source's step over and over with durations varied by 10%.

    With `shapes`, the first dimension of each shape varies so that about that many are distinct.
    With `keep_starts`, each repeat has the first one's start times, as a plain copy would.
    """
    with source.open(newline="") as file:
        header, *step = csv.reader(file)
    yield header
    at = {name: column for column, name in enumerate(header)}
    start, duration, wait = at["Start Time(us)"], at["Duration(us)"], at["Wait Time(us)"]
    shape_columns = at["Input Shapes"], at["Output Shapes"]
    scalable = {(row[at["Type"]], row[shape_columns[0]]) for row in step if "4096" in row[shape_columns[0]]}
    variants = -(-shapes // len(scalable))
    generator = random.Random(1)
    now_ns = int(step[0][start].replace(".", ""))
    for index in range(rows):
        repeat, position = divmod(index, len(step))
        row = step[position].copy()
        duration_ns = round(float(row[duration]) * generator.uniform(900, 1100))
        now_ns += round(float(row[wait]) * 1000)
        if not keep_starts:
            row[start] = f"{now_ns // 1000}.{now_ns % 1000:03}\t"
            row[at["Step Id"]] = str(13 + repeat)
        row[duration] = f"{duration_ns / 1000:.3f}"
        now_ns += duration_ns
        if shapes:
            size = str(4096 - generator.randrange(variants))
            for column in shape_columns:
                row[column] = row[column].replace("4096", size)
        yield row


def write_table(path: Path, rows: Iterator[Row]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


KERNEL_COLUMNS = {
    "name": "Name",
    "taskType": "Accelerator Core",
    "opType": "Type",
    "inputFormats": "Input Formats",
    "inputDataTypes": "Input Data Types",
    "inputShapes": "Input Shapes",
    "outputFormats": "Output Formats",
    "outputDataTypes": "Output Data Types",
    "outputShapes": "Output Shapes",
}


def write_database(path: Path, rows: Iterator[Row]) -> None:
    """Writes the same tasks in the tables of the profilers' SQLite export."""
    header = next(rows)
    strings: dict[str, int] = {}

    def string_id(text: str) -> int:
        return strings.setdefault(text, len(strings))

    renamed = {"aicore_time(us)": "aic_total_time", "aiv_time(us)": "aiv_total_time"}
    counters = [
        (name, string_id(renamed.get(name, name.removesuffix("(us)"))), 1000 if "(us)" in name else 1)
        for name in header
        if name.startswith(("aic", "aiv"))
    ]
    database = sqlite3.connect(path)
    database.executescript(f"""
        PRAGMA journal_mode = OFF;
        CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
        CREATE TABLE NPU_INFO (id INTEGER, name TEXT);
        INSERT INTO NPU_INFO VALUES (0, 'Ascend910B');
        CREATE TABLE TASK (startNs INTEGER, endNs INTEGER, deviceId INTEGER, globalTaskId INTEGER);
        CREATE TABLE COMPUTE_TASK_INFO (globalTaskId INTEGER PRIMARY KEY, blockDim INTEGER,
            mixBlockDim INTEGER, {" INTEGER, ".join(KERNEL_COLUMNS)} INTEGER);
        CREATE TABLE TASK_PMU_INFO (globalTaskId INTEGER, name INTEGER, value NUMERIC);
        CREATE TABLE COMMUNICATION_OP (opName INTEGER, startNs INTEGER, endNs INTEGER, opType INTEGER);
    """)
    for task, cells in enumerate(rows):
        row = dict(zip(header, cells, strict=True))
        start_ns = int(row["Start Time(us)"].replace(".", ""))
        end_ns = start_ns + round(float(row["Duration(us)"]) * 1000)
        if row["Accelerator Core"] == "COMMUNICATION":
            collective = (string_id(row["Name"]), start_ns, end_ns, string_id(row["Type"]))
            database.execute("INSERT INTO COMMUNICATION_OP VALUES (?, ?, ?, ?)", collective)
            continue
        database.execute("INSERT INTO TASK VALUES (?, ?, 0, ?)", (start_ns, end_ns, task))
        kernel = [task, row["Block Dim"], row["Mix Block Dim"], *(string_id(row[c]) for c in KERNEL_COLUMNS.values())]
        database.execute(f"INSERT INTO COMPUTE_TASK_INFO VALUES ({', '.join('?' * len(kernel))})", kernel)
        values = [(task, name, float(row[column]) * scale) for column, name, scale in counters if row[column] != "N/A"]
        database.executemany("INSERT INTO TASK_PMU_INFO VALUES (?, ?, ?)", values)
    database.executemany("INSERT INTO STRING_IDS VALUES (?, ?)", [(id_, text) for text, id_ in strings.items()])
    database.commit()
    database.close()

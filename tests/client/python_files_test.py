"""Exports of simulated days, as the installed Python package and other people's libraries read them."""
import contextlib
import datetime
import io
import os
import re
import subprocess
import sys
import tempfile
import unittest
import warnings
from collections import Counter
from pathlib import Path
from typing import Any, get_args
from unittest import mock

import depthwall
import distributed
import duckdb
import pandas
import polars
import pyarrow
import pyarrow.csv
import pyarrow.parquet
from depthwall._files import Schema

ROOT = Path(__file__).resolve().parents[2]
DEPTHWALL = os.environ["DEPTHWALL"]
PAGE = (ROOT / "docs/python.md").read_text()
DAY = "2026-01-05.itch"
INSTANT = pyarrow.timestamp("ns", tz="UTC")


def run(*words: str) -> None:
    result = subprocess.run([DEPTHWALL, *words], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def simulate(path: str, day: int, messages: int) -> None:
    run("sim", f"--date=2026-01-{day:02}", f"--seed={day}", f"--messages={messages}", "--halt-every=2000",
        f"--output={path}")


def setUpModule() -> None:
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    os.chdir(folder.name)
    simulate(DAY, 5, 20000)
    duckdb.sql("SET autoinstall_known_extensions = false")


def run_example(heading: str) -> str:
    example = re.search(f"^## {heading}\n.*?```python\n(.*?)```", PAGE, re.S | re.M)
    assert example is not None
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(example[1], {})
    return printed.getvalue()


def with_instants(table: Any, instant: Any) -> Any:
    """Rounds down, if `instant` is coarser."""
    fields = [field.with_type(instant) if field.type == INSTANT else field for field in table.schema]
    return table.cast(pyarrow.schema(fields), safe=False)


class Readers(unittest.TestCase):
    def assert_same(self, table: Any, expected: Any) -> None:
        self.assertEqual(table.column_names, expected.column_names)
        for field in expected.schema:
            self.assertTrue(table[field.name].cast(field.type).equals(expected[field.name]), field.name)

    def check(self, path: str, schema: Schema, **options: Any) -> Any:
        flags = [f"--{name}={value}" for name, value in options.items()]
        for output in ("rows.parquet", "rows.csv.zst"):
            run("export", path, f"--schema={schema}", f"--output={output}", *flags)
        table = pyarrow.parquet.ParquetFile("rows.parquet").read()
        self.assertEqual(table.schema.field("time").type, INSTANT)
        text = pyarrow.csv.read_csv("rows.csv.zst", convert_options=pyarrow.csv.ConvertOptions(
            column_types=table.schema))
        self.assert_same(table, text)
        self.assertTrue(depthwall.read(path, schema, **options).equals(table))
        self.assert_same(polars.read_parquet("rows.parquet").to_arrow(), text)

        # DuckDB 1.x has no type for nanoseconds with a zone.
        direct = duckdb.sql("FROM 'rows.parquet'").to_arrow_table()
        self.assert_same(direct, with_instants(text, pyarrow.timestamp("us", tz="UTC")))
        run("export", path, f"--schema={schema}", "--output=naive.parquet", "--timestamps=naive", *flags)
        self.assert_same(duckdb.sql("FROM 'naive.parquet'").to_arrow_table(), text)
        return table

    def test_every_schema_equals_its_csv(self) -> None:
        for schema in get_args(Schema):
            with self.subTest(schema):
                table = self.check(DAY, schema)
                self.assertGreater(table.num_rows, 0)
                if schema != "bars":
                    self.assertTrue(any(time % 1000 for time in table["time"].cast("int64").to_pylist()))

    def test_fixed_prices_are_integers(self) -> None:
        fixed = self.check(DAY, "trades", prices="fixed")["price"]
        self.assertEqual(fixed.type, pyarrow.int64())
        self.assertEqual([price / 10**9 for price in fixed.to_pylist()], depthwall.read(DAY)["price"].to_pylist())

    def test_a_capture_has_receive_times(self) -> None:
        simulate("day.pcap", 5, 3000)
        self.assertEqual(self.check("day.pcap", "orders").schema.field("receive_time").type, INSTANT)

    def test_a_file_with_no_rows_has_its_columns(self) -> None:
        first = depthwall.read(DAY, "status")["time"][0].as_py().tz_convert("America/New_York")
        time = f"{first:%H:%M:%S}"
        self.assertEqual(self.check(DAY, "trades", end=f"{time}.{first.value % 10**9 + 1:09}").num_rows, 0)

    def test_statistics_bound_each_of_several_row_groups(self) -> None:
        run("export", DAY, "--schema=ticks", "--depth=50", "--output=wide.parquet")
        file = pyarrow.parquet.ParquetFile("wide.parquet")
        self.assertGreater(file.num_row_groups, 1)
        self.assertTrue(depthwall.read(DAY, "ticks", depth=50).equals(file.read()))
        for group in range(file.num_row_groups):
            for name in ("time", "symbol", "sequence", "bid_price_1"):
                column = file.read_row_group(group, [name])[name]
                values = column.to_pandas()
                statistics = file.metadata.row_group(group).column(file.schema.names.index(name)).statistics
                self.assertEqual((statistics.min, statistics.max, statistics.null_count),
                                 (values.min(), values.max(), column.null_count))


class Reading(unittest.TestCase):
    def test_it_needs_no_zeromq_and_loads_pyarrow_late(self) -> None:
        script = "import depthwall, sys; assert not {'pyarrow', 'zmq', 'google'} & set(sys.modules)"
        subprocess.run([sys.executable, "-c", script], check=True)
        with self.assertRaisesRegex(ImportError, "without protoc"):
            getattr(depthwall, "control_pb2")

    def test_symbols_and_times_choose_rows(self) -> None:
        whole = depthwall.read(DAY, "orders").to_pandas()
        symbols = list(whole["symbol"].value_counts().index[:2])
        theirs = whole[whole["symbol"].isin(symbols)]
        start, end = theirs["time"].iloc[[len(theirs) // 3, len(theirs) // 2]]
        after = end + pandas.Timedelta(1, "ns")
        chosen = depthwall.read([Path(DAY)], "orders", symbols=symbols, start=start, end=after)
        expected = theirs[theirs["time"].between(start, end)]
        self.assertEqual(chosen["sequence"].to_pylist(), list(expected["sequence"]))

    def test_paths_and_symbols_may_begin_with_a_dash(self) -> None:
        os.symlink(DAY, path := f"--{DAY}")
        with self.assertRaisesRegex(depthwall.Error, "unknown symbol '--version'"):
            depthwall.read(path, symbols="--version")
        self.assertTrue(depthwall.read(path).equals(depthwall.read(DAY)))

    def test_failures_carry_the_commands_message(self) -> None:
        with self.assertRaisesRegex(depthwall.Error, "^cannot open absent.itch"):
            depthwall.batches("absent.itch")
        with self.assertRaisesRegex(depthwall.UsageError, "--start"):
            depthwall.read(DAY, start="noon")

    def test_an_empty_list_does_not_mean_all(self) -> None:
        with self.assertRaisesRegex(depthwall.UsageError, "empty"):
            depthwall.read([])
        for symbols in (list[str](), [""]):
            with self.assertRaisesRegex(depthwall.UsageError, "empty"):
                depthwall.read(DAY, symbols=symbols)

    def test_a_missing_symbol_is_a_warning(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("error", depthwall.DataWarning)
            symbol = depthwall.read(DAY)["symbol"][0].as_py()
        with self.assertWarnsRegex(depthwall.DataWarning, "NOSUCH"):
            depthwall.read(DAY, symbols=[symbol, "NOSUCH"])

    def test_a_cut_file_does_not_pass_silently(self) -> None:
        cut = f"cut-{DAY}"
        Path(cut).write_bytes(Path(DAY).read_bytes()[:-3])
        with self.assertRaisesRegex(depthwall.SuspectData, f"^{cut}: .*cut short.*allow_suspect"):
            depthwall.read(cut)
        with self.assertWarns(depthwall.DataWarning) as caught:
            self.assertGreater(depthwall.read(cut, allow_suspect=True).num_rows, 0)
        self.assertEqual(caught.filename, __file__)

    def test_other_libraries_take_batches_as_a_stream(self) -> None:
        table = depthwall.read(DAY)
        self.assertTrue(pyarrow.RecordBatchReader.from_stream(depthwall.batches(DAY)).read_all().equals(table))
        self.assertTrue(polars.DataFrame(depthwall.batches(DAY)).equals(polars.DataFrame(table)))


class StandIn(unittest.TestCase):
    """With a shell script in the program's place. The file `part` holds one part of a stream."""

    def use(self, script: str) -> None:
        pyarrow.parquet.write_table(pyarrow.table({"a": [1]}), part := io.BytesIO())
        Path("part").write_bytes(len(part.getvalue()).to_bytes(8, "little") + part.getvalue())
        Path("program").write_text(f"#!/bin/sh\n{script}\n")
        Path("program").chmod(0o755)
        self.enterContext(mock.patch.dict(os.environ, DEPTHWALL="./program"))

    def test_arguments_become_flags(self) -> None:
        self.use('printf "%s\\n" "$@" >words; cat part')
        summer = datetime.datetime(2026, 7, 1, 13, 30, tzinfo=datetime.timezone.utc)
        depthwall.read(["-", "/a b"], "ticks", symbols=iter([b"A"]), start=datetime.time(9), end=summer, depth=0,
                       consolidated=True, date=summer, watchlist=Path("-w"), venue=("X", "Y"), gpu=0, threads=3)
        self.assertCountEqual(Path("words").read_text().splitlines(), [
            "export", "./-", "/a b", "--format=parquet-stream", "--schema=ticks", "--symbol=A", "--start=09:00:00",
            "--end=2026-07-01 09:30:00.000000000 EDT", "--depth=0", "--consolidated", "--date=2026-07-01",
            "--watchlist=-w", "--log-format=json", "--venue=X", "--venue=Y", "--gpu=0", "--threads=3"])

    def test_closing_or_dropping_stops_the_program(self) -> None:
        self.use("cat part; exec sleep 600")
        with depthwall.batches(DAY) as rows:
            pid = rows._export._process.pid
            self.assertEqual(next(rows).num_rows, 1)
        self.assertEqual(list(rows), [])
        self.assertRaises(ProcessLookupError, os.kill, pid, 0)
        pid = depthwall.batches(DAY)._export._process.pid
        self.assertRaises(ProcessLookupError, os.kill, pid, 0)

    def test_an_early_end_is_an_error(self) -> None:
        for script in ("true", "cat part; head -c 3 part", "cat part; head -c 20 part", "cat part; kill -KILL $$"):
            self.use(script)
            with self.subTest(script), self.assertRaisesRegex(depthwall.Error, "ended early"):
                depthwall.read(DAY)

    def test_many_messages_do_not_block_the_rows(self) -> None:
        self.use("seq 100000 >&2; cat part")
        with self.assertWarns(depthwall.DataWarning):
            self.assertEqual(depthwall.read(DAY).num_rows, 1)

    def test_a_missing_program_is_named(self) -> None:
        with mock.patch.dict(os.environ, DEPTHWALL="./absent"), self.assertRaisesRegex(depthwall.Error, "./absent"):
            depthwall.read(DAY)


class Examples(unittest.TestCase):
    def test_batches(self) -> None:
        self.assertEqual(int(run_example("Batches").split()[0]), depthwall.read(DAY, "orders").num_rows)

    def test_pandas_and_duckdb_agree(self) -> None:
        first, second = (dict(line.split(",") for line in run_example(f"A day in {library}").split())
                         for library in ("pandas", "DuckDB"))
        self.assertGreater(len(first), 1)
        self.assertEqual(first.keys(), second.keys())
        for symbol, price in first.items():
            self.assertAlmostEqual(float(price), float(second[symbol]))

    def test_two_dask_workers_give_the_sums_of_one_process(self) -> None:
        example = ROOT / "common/client/example/month.py"
        self.assertIn(example.read_text(), PAGE)
        paths = [os.path.abspath(f"2026-01-{day:02}.itch") for day in range(6, 10)]
        expected = Counter[str]()
        for day, path in enumerate(paths, 6):
            simulate(path, day, 5000)
            for bar in depthwall.read(path, "bars").to_pylist():
                expected[bar["symbol"]] += bar["volume"]

        # Each has an HTTP port even with no dashboard.
        cluster = distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_port=0, memory_limit=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"}, dashboard_address=None)
        with cluster, distributed.Client(cluster) as client:
            client.wait_for_workers(2)
            printed = subprocess.check_output([sys.executable, example, cluster.scheduler_address, *paths], text=True)
            tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
        self.assertEqual([count > 0 for count in tasks.values()], [True, True])
        self.assertGreater(len(expected), 1)
        self.assertEqual({symbol: int(shares) for symbol, shares in map(str.split, printed.splitlines())}, +expected)


if __name__ == "__main__":
    unittest.main()

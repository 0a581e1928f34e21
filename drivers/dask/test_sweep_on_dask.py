"""The driver, run as a user would run it, on clusters on loopback. WARBAND names the command."""

import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask.config

from sweep_on_dask import local_cluster

WARBAND = os.environ["WARBAND"]
DRIVER = Path(__file__).with_name("sweep_on_dask.py")


def run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(arguments, capture_output=True, encoding="utf-8", timeout=90, check=False)


@contextmanager
def cluster_of_processes() -> Iterator[str]:
    """Gives the address of a cluster of two workers that can be killed."""
    own = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        # By default the scheduler itself tries again three times. With none, the loss reaches the driver at once.
        stack.enter_context(dask.config.set({"distributed.scheduler.allowed-failures": 0}))
        address = stack.enter_context(local_cluster(workers=0)).scheduler_address
        arguments = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-dashboard", *own]
        for _ in range(2):
            stack.callback(stack.enter_context(subprocess.Popen(arguments, stderr=subprocess.DEVNULL)).kill)
        yield address


class Driver(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.assertEqual(run(WARBAND, "init", self.folder).returncode, 0)
        self.sweep = [str(self.folder / "scenario.json"), "--seeds", "5", "--vary", "villagers=2,4", "--ticks", "150"]

    def drive(self, *options: str, warband: str = WARBAND) -> subprocess.CompletedProcess[str]:
        own = ["--warband", warband, "--folder", str(self.folder / "spread"), *options]
        return run(sys.executable, DRIVER, *own, "--", *self.sweep)

    def test_a_cluster_gives_the_same_bytes_as_one_machine(self) -> None:
        files = {"--out": "runs.jsonl", "--csv": "runs.csv", "--html": "report.html"}
        alone = run(WARBAND, "sweep", *self.sweep, *(f"{flag}={self.folder / name}" for flag, name in files.items()))
        spread = self.drive("--shards", "3")
        self.assertEqual((spread.returncode, spread.stdout), (0, alone.stdout), spread.stderr)
        self.assertIn("10 runs", spread.stdout)
        for name in files.values():
            self.assertEqual((self.folder / "spread" / name).read_bytes(), (self.folder / name).read_bytes(), name)

    def test_shards_are_kept_for_the_same_sweep_and_never_taken_for_another(self) -> None:
        with local_cluster(workers=2) as cluster:
            options = ["--scheduler", cluster.scheduler_address, "--shards", "12"]
            first = self.drive(*options)
            self.assertEqual(first.returncode, 0, first.stderr)
            (self.folder / "spread/shards/2-of-12.jsonl").unlink()
            self.assertEqual(self.drive(*options).stdout, first.stdout)
            specs = self.folder / "specs/village.json"
            specs.write_text(specs.read_text().replace('"priority": 2', '"priority": 3'))
            stale = self.drive(*options)
        self.assertEqual((stale.returncode, stale.stdout), (2, ""))
        self.assertIn("other specs", stale.stderr)

    def sabotaged(self, shard: str, kill: str, *, once: bool) -> str:
        """A command that is `warband`, except that it runs the shell line `kill` when it is given `shard`."""
        script = self.folder / "sabotaged"
        is_first = f"mkdir {shlex.quote(str(self.folder / 'killed'))} 2>/dev/null" if once else "true"
        lines = [f'case "$*" in *"--shard {shard} "*) {is_first} && {kill};; esac', f'exec {shlex.quote(WARBAND)} "$@"']
        script.write_text("\n".join(["#!/bin/sh", *lines, ""]))
        script.chmod(0o755)
        return str(script)

    def test_a_shard_whose_worker_is_killed_runs_on_another(self) -> None:
        with cluster_of_processes() as address:
            warband = self.sabotaged("2/3", "kill -9 $PPID $$", once=True)
            spread = self.drive("--scheduler", address, "--shards", "3", warband=warband)
        self.assertEqual((spread.returncode, spread.stdout), (0, run(WARBAND, "sweep", *self.sweep).stdout))
        self.assertIn("2-of-3.jsonl was lost", spread.stderr)

    def test_a_shard_that_is_killed_every_time_is_no_failed_expectation_and_the_others_are_kept(self) -> None:
        spread = self.drive("--shards", "3", warband=self.sabotaged("1/3", "kill -9 $$", once=False))
        self.assertEqual((spread.returncode, spread.stdout), (2, ""))
        self.assertIn("1 of 3 shards were lost 3 times", spread.stderr)
        kept = sorted(file.name for file in (self.folder / "spread/shards").iterdir())
        self.assertEqual(kept, ["2-of-3.jsonl", "3-of-3.jsonl"])

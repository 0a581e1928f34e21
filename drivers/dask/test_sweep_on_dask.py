"""The driver, run as a user would run it, on clusters on loopback. WARBAND names the command."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from sweep_on_dask import local_cluster

WARBAND = os.environ["WARBAND"]
DRIVER = Path(__file__).with_name("sweep_on_dask.py")


def run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(arguments, capture_output=True, encoding="utf-8", timeout=90, check=False)


class Driver(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.assertEqual(run(WARBAND, "init", self.folder).returncode, 0)
        self.sweep = [str(self.folder / "scenario.json"), "--seeds", "5", "--vary", "villagers=2,4", "--ticks", "150"]

    def drive(self, *options: str) -> subprocess.CompletedProcess[str]:
        own = ["--warband", WARBAND, "--folder", str(self.folder / "spread"), *options]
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

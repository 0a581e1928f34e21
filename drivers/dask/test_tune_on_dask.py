"""The driver of searches, run as a user would run it, on clusters on loopback."""

import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from test_sweep_on_dask import WARBAND, cluster_of_processes, run

DRIVER = Path(__file__).with_name("tune_on_dask.py")
SMALL = ["--runs", "60", "--test-runs", "4"]
# Scores `x`, and crashes on one seed.
GAME = r"""read -r job; case "$job" in *'"seed":2}') exit 3;; esac; x=${job#*x?:}; echo "{\"score\": ${x%%\}*}}" """


class Driver(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.game = [*SMALL, "--param", "x=0..1", "--maximize", "score", "--", "sh", "-c", GAME]
        self.once = f"mkdir {shlex.quote(str(self.folder / 'killed'))} 2>/dev/null"
        self.options = ["--runs-per-task", "5"]

    def drive(self, arguments: list[str], warband: str = WARBAND) -> subprocess.CompletedProcess[str]:
        return run(sys.executable, DRIVER, "--warband", warband, *self.options, "--", *arguments)

    def outputs(self, prefix: str) -> list[str]:
        return [f"--{flag}={self.folder / (prefix + flag)}" for flag in ("out", "html", "values")]

    def assert_same_as_alone(self, arguments: list[str], warband: str = WARBAND) -> subprocess.CompletedProcess[str]:
        alone = run(WARBAND, "tune", *self.outputs("alone-"), *arguments)
        spread = self.drive([*self.outputs("spread-"), *arguments], warband)
        self.assertEqual((spread.returncode, spread.stdout), (alone.returncode, alone.stdout), spread.stderr)
        for flag in ("out", "html", "values"):
            self.assertEqual(*((self.folder / f"{side}-{flag}").read_bytes() for side in ("alone", "spread")))
        return spread

    def sabotaged(self, is_hit: str, victims: str = "$$") -> str:
        """A command that is `warband`, except that a worker is killed if the shell line `is_hit` succeeds."""
        script = self.folder / "sabotaged"
        kill = f'[ "$2" = --worker ] && {is_hit} && kill -9 {victims}'
        script.write_text(f'#!/bin/sh\n{kill}\nexec {shlex.quote(WARBAND)} "$@"\n')
        script.chmod(0o755)
        return str(script)

    def test_a_cluster_tunes_a_scenario_to_the_same_bytes_as_one_machine(self) -> None:
        run(WARBAND, "init", self.folder)
        search = ["--param", "villagers=1..8:1", "--set", "villagers=1", "--maximize", "wood", "--ticks", "400"]
        spread = self.assert_same_as_alone([str(self.folder / "scenario.json"), *SMALL, *search])
        self.assertIn("generations of survey", spread.stdout)

    def test_a_crash_of_the_game_is_counted_and_a_lost_task_is_not(self) -> None:
        spread = self.assert_same_as_alone(self.game, self.sabotaged(self.once))
        self.assertIn("crashed, the first on seed 2", spread.stdout)
        self.assertIn("a task was lost", spread.stderr)

    def test_a_search_outlives_a_worker(self) -> None:
        with cluster_of_processes() as address:
            self.options += ["--scheduler", address]
            spread = self.assert_same_as_alone(self.game, self.sabotaged(self.once, "$PPID $$"))
        self.assertIn("a task was lost", spread.stderr)

    def test_a_cluster_carries_on_with_the_file_of_one_machine_and_shows_its_progress(self) -> None:
        run(WARBAND, "tune", *self.outputs("spread-"), *self.game)
        runs = self.folder / "spread-out"
        runs.write_text("".join(runs.read_text().splitlines(keepends=True)[:20]))
        spread = self.assert_same_as_alone(self.game)
        self.assertIn("resuming: the file has 19 runs", spread.stderr)
        self.assertIn("(generation 5 of 5)", spread.stderr)

    def test_tasks_that_are_always_lost_and_bad_arguments_are_errors(self) -> None:
        lost = self.drive(self.game, self.sabotaged("true"))
        self.assertEqual((lost.returncode, lost.stdout), (2, ""))
        self.assertIn("lost 3 times", lost.stderr)
        refused = self.drive(["--param", "x=1..0"])
        self.assertEqual((refused.returncode, refused.stdout), (2, ""))
        self.assertIn("HIGH above LOW", refused.stderr)

"""Makes the runs of each generation of `warband tune` on a Dask cluster. The result is that of one machine."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack

from distributed import Client, KilledWorker, as_completed

from sweep_on_dask import ATTEMPTS, BAD_INPUT, local_cluster


class TuneError(Exception):
    """Why the search cannot be finished, such as what a worker said when it refused its runs."""


class TaskKilledError(Exception):
    """`warband` was killed on a worker, and may well run on another attempt."""


def run_task(command: Sequence[str], task: str) -> str:
    """Runs on a worker, and gives a line for each run. A crash of the game is one of those lines, and no error."""
    ended = subprocess.run(command, input=task, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if ended.returncode != 0:
        message = f"a worker ended with status {ended.returncode}\n{ended.stderr}"
        raise TuneError(message) if ended.returncode == BAD_INPUT else TaskKilledError(message)
    return ended.stdout


def split(batch: str, size: int) -> list[str]:
    """Makes tasks of a batch. Each is the same batch, with `size` of its jobs."""
    whole = json.loads(batch)
    jobs = whole["jobs"]
    return [json.dumps({**whole, "jobs": jobs[at : at + size]}) + "\n" for at in range(0, len(jobs), size)]


def run_tasks(client: Client, command: Sequence[str], tasks: list[str]) -> Iterator[str]:
    """Gives each task's lines as it ends. A task that is lost with its worker is submitted again."""
    for _ in range(ATTEMPTS):
        submitted = {client.submit(run_task, command, task, pure=False): task for task in tasks}
        tasks = []
        for future in as_completed(submitted):
            try:
                yield future.result()
            except (KilledWorker, CancelledError, TaskKilledError) as error:
                print(f"a task was lost: {error}", file=sys.stderr)
                tasks.append(submitted[future])
            finally:
                future.release()
        if not tasks:
            return
    message = f"{len(tasks)} of a generation's tasks were lost {ATTEMPTS} times"
    raise TuneError(message)


def search(client: Client, options: argparse.Namespace) -> int:
    """The search prints a batch and reads its results, over and over. After an empty line it prints its report."""
    worker, driven = ([options.warband, "tune", role, *options.tune] for role in ("--worker", "--driven"))
    with subprocess.Popen(driven, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", bufsize=1) as tune:
        assert tune.stdin is not None
        assert tune.stdout is not None
        while batch := tune.stdout.readline().strip():
            tune.stdin.writelines(run_tasks(client, worker, split(batch, options.runs_per_task)))
        sys.stdout.write(tune.stdout.read())
    return tune.returncode if tune.returncode in (0, 1) else BAD_INPUT


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The driver's own options come before `--`, and those of `warband tune` after it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="by default, a cluster on this machine")
    parser.add_argument("--runs-per-task", type=int, default=1, metavar="N", help="1 by default; more suit short runs")
    parser.add_argument("--warband", default="warband", metavar="PATH", help="the command, here and on the workers")
    parser.add_argument("tune", nargs="+", help="after --, the arguments of `warband tune`")
    options = parser.parse_args(arguments)
    if options.runs_per_task < 1:
        parser.error("--runs-per-task must be 1 or more")
    return options


def main(arguments: Sequence[str]) -> int:
    """Gives the exit status of the search."""
    options = parse(arguments)
    try:
        with ExitStack() as stack:
            cluster = options.scheduler or stack.enter_context(local_cluster())
            return search(stack.enter_context(Client(cluster)), options)
    # Python's own status for an uncaught exception is 1, which would say that the search found no gain.
    except Exception as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Spreads `warband sweep` over a Dask cluster, and merges the shards into the file that one machine would write."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from pathlib import Path

from distributed import Client, Future, KilledWorker, LocalCluster, as_completed

BAD_INPUT = 2
# How often a shard is submitted before the driver gives up on it.
ATTEMPTS = 3


class SweepError(Exception):
    """Why the sweep cannot be finished, such as what `warband sweep` said when it refused a shard."""


class ShardKilledError(Exception):
    """The command was killed while it ran a shard, which may well run on another attempt."""


def run_shard(command: Sequence[str], shard: str, earlier: bytes) -> bytes:
    """Runs on a worker. The command checks an `earlier` file of the shard, and makes only the runs that it lacks."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "shard.jsonl")
        out.write_bytes(earlier)
        arguments = [*command, "--shard", shard, "--threads", "1", "--out", str(out)]
        ended = subprocess.run(arguments, capture_output=True, encoding="utf-8", errors="replace", check=False)
        # 1 means that an expectation failed, which is a result.
        if ended.returncode not in (0, 1):
            message = f"shard {shard} ended with status {ended.returncode}\n{ended.stderr}"
            raise SweepError(message) if ended.returncode == BAD_INPUT else ShardKilledError(message)
        return out.read_bytes()


def run_shards(client: Client, command: Sequence[str], count: int, folder: Path) -> list[Path]:
    """Keeps each shard in `folder` as it comes back, so that a driver that is stopped can be started again.

    A shard that is lost with its worker is submitted again. If one is lost every time, the others still finish.
    """
    folder.mkdir(parents=True, exist_ok=True)
    files = {number: folder / f"{number}-of-{count}.jsonl" for number in range(1, count + 1)}
    waiting = dict(files)
    for _ in range(ATTEMPTS):
        numbers: dict[Future[bytes], int] = {}
        for number, file in waiting.items():
            earlier = file.read_bytes() if file.exists() else b""
            numbers[client.submit(run_shard, command, f"{number}/{count}", earlier, pure=False)] = number
        for future in as_completed(numbers):
            number = numbers[future]
            if keep_shard(future, files[number]):
                del waiting[number]
                print(f"{count - len(waiting)} of {count} shards", file=sys.stderr)
        if not waiting:
            return list(files.values())
    message = f"{len(waiting)} of {count} shards were lost {ATTEMPTS} times, the first of them shard {min(waiting)}"
    raise SweepError(message)


def keep_shard(future: "Future[bytes]", file: Path) -> bool:
    """Writes a shard that has ended to its file. Returns `False` if it was lost."""
    try:
        runs = future.result()
    except (KilledWorker, CancelledError, ShardKilledError) as error:
        print(f"{file.name} was lost: {error}", file=sys.stderr)
        return False
    finally:
        # Or the scheduler would run the shard again if the worker that holds its result died.
        future.release()
    unfinished = file.with_suffix(".part")
    unfinished.write_bytes(runs)
    unfinished.replace(file)
    return True


def local_cluster(workers: int = 1) -> LocalCluster:
    """Listens on loopback only. Threads serve as well as processes, since each task only waits for the command."""
    any_port = "127.0.0.1:0"
    return LocalCluster(
        n_workers=workers,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=any_port,
        worker_dashboard_address=any_port,
        scheduler_kwargs={"dashboard": False},
    )


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The driver's own options come before `--`, and those of `warband sweep` after it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="by default, a cluster on this machine")
    parser.add_argument("--shards", type=int, default=64, metavar="N", help="how many tasks to make; 64 by default")
    parser.add_argument("--warband", default="warband", metavar="PATH", help="the command, here and on the workers")
    parser.add_argument("--folder", type=Path, required=True, help="for the shards, runs.jsonl, runs.csv, report.html")
    parser.add_argument("sweep", nargs="+", help="after --, the scenario and the options of `warband sweep`")
    options = parser.parse_args(arguments)
    if options.shards < 1:
        parser.error("--shards must be 1 or more")
    return options


def main(arguments: Sequence[str]) -> int:
    """Gives the exit status of the merge, which is that of the whole sweep."""
    options = parse(arguments)
    command, folder = [options.warband, "sweep", *options.sweep], options.folder
    outputs = ["--out", folder / "runs.jsonl", "--csv", folder / "runs.csv", "--html", folder / "report.html"]
    try:
        with ExitStack() as stack:
            cluster = options.scheduler or stack.enter_context(local_cluster())
            shards = run_shards(stack.enter_context(Client(cluster)), command, options.shards, folder / "shards")
        return subprocess.run([options.warband, "merge", *shards, *outputs], check=False).returncode
    # Python's own status for an uncaught exception is 1, which would say that an expectation failed.
    except Exception as error:
        print(f"error: {error}", file=sys.stderr)
        print(f"the shards so far are in {folder / 'shards'}", file=sys.stderr)
        return BAD_INPUT


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

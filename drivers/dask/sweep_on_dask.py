"""Spreads `warband sweep` over a Dask cluster, and merges the shards into the file that one machine would write."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from distributed import Client, LocalCluster, as_completed

BAD_INPUT = 2


class SweepError(Exception):
    """What `warband sweep` said when it could not run a shard."""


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
            raise SweepError(message)
        return out.read_bytes()


def run_shards(client: Client, command: Sequence[str], count: int, folder: Path) -> list[Path]:
    """Keeps each shard in `folder` as it comes back, so that a driver that is stopped can be started again."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {}
    for number in range(1, count + 1):
        file = folder / f"{number}-of-{count}.jsonl"
        earlier = file.read_bytes() if file.exists() else b""
        files[client.submit(run_shard, command, f"{number}/{count}", earlier, pure=False)] = file
    for done, future in enumerate(as_completed(files), start=1):
        unfinished = files[future].with_suffix(".part")
        unfinished.write_bytes(future.result())
        unfinished.replace(files[future])
        print(f"{done} of {count} shards", file=sys.stderr)
    return list(files.values())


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
    except (SweepError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        print(f"the shards so far are in {folder / 'shards'}", file=sys.stderr)
        return BAD_INPUT


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

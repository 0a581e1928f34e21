#!/usr/bin/env python3
"""Plays the bot against microRTS's own, and prints its net score: 1 for a win, 0 for a draw and -1 for a loss.

Needs Java 17 and pip. The game comes from its makers' Python package, and is kept in ~/.cache/microrts.
"""

import argparse
import json
import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, product
from pathlib import Path
from statistics import mean
from threading import Thread
from typing import TypedDict

BOTS = {
    "WorkerRush": "ai.abstraction.partialobservability.POWorkerRush",
    "LightRush": "ai.abstraction.partialobservability.POLightRush",
    "Coac": "ai.coac.CoacAI",
    "Mayari": "mayariBot.mayari",
}
SEARCHING_BOTS = {
    "Izanagi": "ai.competition.IzanagiBot.Izanagi",
    "Tiamat": "ai.competition.tiamat.Tiamat",
    "Droplet": "GNS.Droplet",
    "MixedBot": "ai.JZ.MixedBot",
}
OPEN_MAPS = [
    "8x8/basesWorkers8x8A",
    "8x8/FourBasesWorkers8x8",
    "NoWhereToRun9x8",
    "16x16/basesWorkers16x16A",
    "16x16/TwoBasesBarracks16x16",
    "DoubleGame24x24",
    "BWDistantResources32x32",
    "BroodWar/(4)BloodBath.scmB",
]
HERE = Path(__file__).resolve().parent
CACHE = Path.home() / ".cache/microrts"
GAME = CACHE / "gym-microrts-0.6.0/gym_microrts/microrts"
JARS = f"{GAME}/microrts.jar:{GAME}/lib/bots/*"


class Result(TypedDict):
    """One game, as the referee prints it."""

    score: int
    frames: int
    crashed: bool
    slowest_ms: float


def fetch_game() -> None:
    if not GAME.exists():
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--ignore-requires-python"]
        subprocess.run([*pip, "--dest", CACHE, "gym-microrts==0.6.0"], check=True)
        with tarfile.open(CACHE / "gym-microrts-0.6.0.tar.gz") as archive:
            archive.extractall(CACHE, filter="data")


def build_bot() -> str:
    build = ["cargo", "build", "--release", "-p", "warband-microrts", "--message-format", "json-render-diagnostics"]
    lines = subprocess.run(build, check=True, stdout=subprocess.PIPE, cwd=HERE).stdout.splitlines()
    return str(next(path for line in lines if (path := json.loads(line).get("executable"))))


@contextmanager
def serving(args: argparse.Namespace, printed: list[str]) -> Iterator[str]:
    """Runs the bot on a free port of 127.0.0.1, and gives that port. Its lines about matches go to `printed`."""
    command = [args.bot or build_bot(), "--port", "0"]
    command += ["--specs", args.specs] if args.specs else []
    command += ["--record", args.record] if args.record else []
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert server.stdout is not None
    greeting = server.stdout.readline()
    if not greeting:
        sys.exit(2)
    # The bot would stop once the pipe was full of its results.
    reader = Thread(target=printed.extend, args=[server.stdout])
    reader.start()
    try:
        yield greeting.rpartition(":")[2].strip()
    finally:
        server.kill()
        server.wait()
        reader.join()


def play(referee: str, port: str, args: argparse.Namespace) -> Iterator[list[list[Result]]]:
    """Gives a row for each map as it is played, with a cell for each opponent. One Java process plays them all."""
    java = ["java", "-Djava.awt.headless=true", "-XX:+UseSerialGC", "-cp", f"{JARS}:{referee}", "Referee"]
    command = [*java, port, str(args.games), "fog" if args.fog else "clear"]
    for map_name, opponent in product(args.maps, args.against):
        command += [(BOTS | SEARCHING_BOTS).get(opponent, opponent), f"{GAME}/maps/{map_name}.xml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=referee) as process:
        assert process.stdout is not None
        for _ in args.maps:
            row = [[json.loads(line) for line in islice(process.stdout, args.games)] for _ in args.against]
            if len(row[-1]) < args.games:
                raise subprocess.CalledProcessError(process.wait(), "java")
            yield row


def print_row(title: str, cells: list[list[Result]]) -> None:
    cells = [*cells, [game for cell in cells for game in cell]]
    print(f"{title:32}", *(f"{mean(game['score'] for game in cell):10.2f}" for cell in cells), flush=True)


def frame_times(printed: list[str]) -> dict[str, float]:
    """The CPU time of the engine and the glue in the mean frame and in the longest, from the bot's own clock."""
    found = re.findall(r"(\d+) frames took (\S+) ms, and the longest (\S+) ms", "".join(printed))
    frames, total, longest = ([float(match[column]) for match in found] for column in range(3))
    return {"mean_cpu_ms": round(sum(total) / max(1, sum(frames)), 3), "longest_cpu_ms": max(longest, default=0)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    names = ", ".join(BOTS | SEARCHING_BOTS)
    parser.add_argument("--against", nargs="+", default=list(BOTS), help=f"any of {names}, or Java classes")
    parser.add_argument("--maps", nargs="+", default=OPEN_MAPS, help="paths in the game's maps, without .xml")
    parser.add_argument("--games", type=int, default=10, help="for each map and opponent; sides alternate")
    parser.add_argument("--fog", action="store_true", help="play under fog of war")
    parser.add_argument("--specs", help="specs to play with, in place of the built-in ones")
    parser.add_argument("--bot", help="a built warband_microrts, in place of a new release build")
    parser.add_argument("--record", metavar="DIR", help="a folder for a recording of each game, numbered as played")
    parser.add_argument("--at-least", type=float, default=-1, metavar="SCORE", help="exit with 1 below this score")
    args = parser.parse_args()
    if args.games < 1:
        parser.error("--games must be 1 or more")
    fetch_game()
    for name in args.maps:
        if not (GAME / f"maps/{name}.xml").is_file():
            parser.error(f"there is no map {name} in {GAME / 'maps'}")
    return args


def main() -> None:
    args = parse_arguments()
    rows = []
    printed: list[str] = []
    with tempfile.TemporaryDirectory() as referee, serving(args, printed) as port:
        subprocess.run(["javac", "-cp", JARS, "-d", referee, HERE / "Referee.java"], check=True)
        print(f"{'':32}", *(f"{name[-10:]:>10}" for name in [*args.against, "all"]))
        for map_name, row in zip(args.maps, play(referee, port, args), strict=True):
            rows.append(row)
            print_row(map_name, row)
    columns = [[game for cell in column for game in cell] for column in zip(*rows, strict=True)]
    print_row("all", columns)
    games = [game for column in columns for game in column]
    summary = {
        "score": round(mean(game["score"] for game in games), 3),
        "games": len(games),
        "crashes": sum(game["crashed"] for game in games),
        **frame_times(printed),
        "slowest_answer_ms": max(game["slowest_ms"] for game in games),
    }
    print(json.dumps(summary))
    if summary["score"] < args.at_least:
        sys.exit(1)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)

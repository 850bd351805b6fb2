"""`lineal whatif` against real speedups, and beside Coz. Figures are points saved by halving.

threads   five programs that only compute and hand work to one another
progress  the same with a progress point
coz       the same under Debian's Coz, which needs a progress point and plain DWARF 4
waits     programs that wait for a time or for the outside, or whose time is in callees
cases     those of tests/fixtures/whatif/cases.c
python    three scripts
latency   a queue at 70% load
change    a program of your own: --function takes half as long, or half as long again, in the
          command --after as in the command --before
overhead  how much sampling with no delay slows a program"""

import argparse
import json
import os
import re
import shlex
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from statistics import median, quantiles
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BENCH = ROOT / "bench"
THREADS = {
    "barrier": ["long_side", "short_side", "between_rounds"],
    "lock": ["inside_lock", "outside_lock"],
    "queue": ["produce", "consume"],
    "pipe": ["encode", "decode"],
    "openmp": ["parallel_part", "serial_part"],
}
INPUTS = ["nanosleep", "condition", "ppoll", "epoll", "timerfd", "socket", "stdio", "disk"]
WAITS = {
    **{name: ["first_stage", "second_stage", "await_input"] for name in INPUTS},
    "deadlines": ["handle"],
    "ticking": ["handle"],
    "stream": ["handle"],
    "libc": ["format_numbers", "own_work"],
    "kernel": ["read_zeros", "own_work"],
    "loops": ["long_loop", "short_loop", "loop_beside"],
    "convoy": ["outside_lock", "under_lock"],
}
CASES = {
    "timed_wait": ["decode", "store", "await_sensor"],
    "paced": ["draw"],
    "asleep": ["decode", "back_off"],
    "callees": ["rank", "store"],
    "inlined": ["parse", "solve"],
}
SCRIPTS = {
    "single": ["parse", "score", "pause"],
    "locked": ["parse", "score"],
    "released": ["parse", "digest"],
}
ROUNDS, FOREVER, UNIT, PAIRS, STREAM_BYTES = 60, 10**9, 1000, 15, 80

Options = argparse.Namespace
Command = tuple[object, ...]
# A mode's command, in which the named function is really halved.
Variant = Callable[[str, str], Command]


def build(options: Options, source: Path, *flags: str) -> Path:
    path = options.folder / "".join([source.stem, *flags])
    common = [
        "-O2",
        "-g",
        "-D_GNU_SOURCE",
        "-fopenmp",
        "-fno-ipa-icf",
        f"-I{ROOT}/profiler/include",
    ]
    subprocess.run(["cc", *common, *flags, source, "-lm", "-o", path], check=True)
    return path


def output_of(*command: object) -> bytes:
    return subprocess.check_output([*map(str, command)], stdin=subprocess.DEVNULL)


def seconds_of(command: Command) -> float:
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


@cache
def real_saving(before: Command, after: Command) -> float:
    return 100 * (1 - median(seconds_of(after) / seconds_of(before) for _ in range(PAIRS)))


def whatif(options: Options, command: Command, *flags: object) -> Any:
    limit = ["--time-limit", options.seconds, "--output", options.folder / "output"]
    return json.loads(
        output_of(options.lineal, "whatif", "--json", "--quiet", *limit, *flags, "--", *command)
    )


def chosen(options: Options, modes: Iterable[str]) -> list[str]:
    return [mode for mode in modes if not options.only or mode in options.only]


def print_study(name: str, result: Any) -> None:
    limits = [result[f"limiting_{kind}"] for kind in ("function", "wait")]
    stretch = result["check"]["stretch"] or float("nan")
    print(
        f"{name}: {result['seconds']:.0f} s; stretch {stretch:.2f}; "
        f"names {' and '.join(filter(None, limits)) or 'nothing'}",
        *(f"; {warning.split(':')[0]}" for warning in result["warnings"]),
        sep="",
    )


def print_row(name: str, curve: Sequence[Any], truth: float) -> None:
    saved, high = (100 * curve[5][key] if curve else float("nan") for key in ("saved", "high"))
    print(f"  {name:20} real {truth:5.1f}  predicted {saved:5.1f} +-{high - saved:4.1f}", end="")
    print(f"  error {saved - truth:+5.1f}", flush=True)


def curve_of(result: Any, name: str) -> Any:
    return (result["functions"] | result["waits"]).get(name, {}).get("curve")


def compare(
    options: Options, modes: dict[str, list[str]], real: Variant, studied: Variant | None = None
) -> None:
    for mode in chosen(options, modes):
        result = whatif(options, (studied or real)(mode, "none"))
        print_study(mode, result)
        for name in modes[mode]:
            print_row(
                name, curve_of(result, name), real_saving(real(mode, "none"), real(mode, name))
            )


def threaded(options: Options, rounds: int, *flags: str) -> Variant:
    program = build(options, BENCH / "whatif_programs.c", *flags)
    return lambda mode, name: (program, mode, rounds, UNIT, name)


def threads(options: Options) -> None:
    compare(options, THREADS, threaded(options, ROUNDS))


def progress(options: Options) -> None:
    compare(options, THREADS, threaded(options, ROUNDS), threaded(options, FOREVER, "-DMARKED"))


def coz_savings(profile: str) -> dict[int, float]:
    """By line, from the periods between progress points with no speedup and with 50%."""
    totals: dict[tuple[int, bool], list[int]] = defaultdict(lambda: [0, 0])
    pattern = r"selected=\S+:(\d+)\sspeedup=(\S+)\sduration=(\d+).*\n.*delta=(\d+)"
    for line, speedup, duration, visits in re.findall(pattern, profile):
        total = totals[int(line) if float(speedup) else 0, float(speedup) > 0]
        total[0] += int(duration)
        total[1] += int(visits)
    periods = {line: total[0] / total[1] for (line, _), total in totals.items() if total[1]}
    return {line: 100 * (1 - each / periods[0]) for line, each in periods.items() if 0 in periods}


def coz(options: Options) -> None:
    """It is asked for just the figures that are compared: half of its time goes to a speedup of
    50%, and half to none."""
    real = threaded(options, ROUNDS)
    marked = threaded(options, FOREVER, "-DWITH_COZ", "-gdwarf-4", "-gno-variable-location-views")
    lines = (BENCH / "whatif_programs.c").read_text().splitlines()
    for mode in chosen(options, THREADS):
        output = options.folder / f"{mode}.coz"
        for speedup in (0, 50):
            command = ["coz", "run", "-o", output, "--fixed-speedup", speedup, "---"]
            limited = [
                "timeout",
                "-s",
                "KILL",
                options.seconds / 2,
                *command,
                *marked(mode, "none"),
            ]
            subprocess.run([*map(str, limited)], capture_output=True, check=False)
        savings = coz_savings(output.read_text())
        print(f"{mode}: {options.seconds:g} s")
        for name in THREADS[mode]:
            line = next(i for i, text in enumerate(lines, 1) if f"WORK({name}," in text)
            saved = savings.get(line, float("nan"))
            truth = real_saving(real(mode, "none"), real(mode, name))
            print(f"  {name:20} real {truth:5.1f}  Coz {saved:5.1f}  error {saved - truth:+5.1f}")


class SlowServer(socketserver.StreamRequestHandler):
    """Answers each number after so many nanoseconds, or if it is negative sends a byte that often.
    It stands for another machine, so as root it does not wait its turn for a CPU."""

    def handle(self) -> None:
        if not os.geteuid():
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        for line in self.rfile:
            start, seconds = time.monotonic(), int(line) / 1e9
            for count in range(1, 2 if seconds > 0 else STREAM_BYTES + 1):
                time.sleep(max(start + count * abs(seconds) - time.monotonic(), 0))
                self.wfile.write(b"\n")


def waiting_program(options: Options) -> Path:
    program = build(options, BENCH / "whatif_waits.c")
    os.environ["STEPS"] = str(median(float(output_of(program)) for _ in range(9)))
    return program


def waits(options: Options) -> None:
    program, address = waiting_program(options), options.folder / "socket"
    places = {"disk": options.folder / "disk"}
    with socketserver.UnixStreamServer(str(address), SlowServer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        compare(options, WAITS, lambda mode, name: (program, mode, name, places.get(mode, address)))
        server.shutdown()


def cases(options: Options) -> None:
    program = build(options, ROOT / "tests" / "fixtures" / "whatif" / "cases.c")
    compare(options, CASES, lambda mode, name: (program, mode, name))


def python(options: Options) -> None:
    script = BENCH / "whatif_script.py"
    compare(options, SCRIPTS, lambda mode, name: (options.python, script, mode, name))


def latency(options: Options) -> None:
    """The real percentiles are medians over runs of 3,000 requests, which take turns."""
    program, names = waiting_program(options), ["parse", "respond"]
    result = whatif(options, (program, "queue"))
    print_study("queue", result)
    runs: dict[str, list[list[float]]] = defaultdict(list)
    for name in 5 * ["none", *names]:
        runs[name].append(
            quantiles(map(int, output_of(program, "timed_queue", name).split()), n=100)
        )
    for key, index in (("p50", 49), ("p99", 98)):
        real = {name: median(run[index] for run in runs[name]) / 1e6 for name in runs}
        found = 1e3 * result["latency_seconds"].get("request", {}).get(key, float("nan"))
        print(f"{key}: real {real['none']:.2f} ms, in the study {found:.2f} ms")
        for name in names:
            curve = result["latency"]["request"].get(name, {}).get(key)
            print_row(name, curve, 100 * (1 - real[name] / real["none"]))


def change(options: Options) -> None:
    before, after = (tuple(shlex.split(command)) for command in (options.before, options.after))
    result = whatif(options, before)
    print_study(Path(before[0]).name, result)
    print_row(options.function, curve_of(result, options.function), abs(real_saving(before, after)))


def overhead(options: Options) -> None:
    """A study too short for a second run takes turns with a plain run. Both time themselves."""
    timed = threaded(options, ROUNDS, "-DTIMED")
    for mode in chosen(options, THREADS):
        ratios = []
        for _ in range(PAIRS):
            alone = float(output_of(*timed(mode, "none")))
            whatif(options, timed(mode, "none"), "--time-limit", 1.9 * alone)
            ratios.append(float((options.folder / "output").read_text()) / alone)
        print(f"{mode:10}{100 * (median(ratios) - 1):+5.1f}%", flush=True)


def main() -> None:
    usual = (threads, progress, coz, waits, cases, python, latency, overhead)
    parts = {part.__name__: part for part in (*usual, change)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--parts", nargs="+", choices=parts, default=[*parts][:-1])
    parser.add_argument("--only", nargs="+", choices=THREADS | WAITS | CASES | SCRIPTS)
    parser.add_argument("--lineal", default=ROOT / "build" / "lineal")
    parser.add_argument("--python", default=sys.executable, help="for the scripts")
    parser.add_argument("--seconds", type=float, default=30)
    for name in ("--before", "--after", "--function"):
        parser.add_argument(name, help="for change")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.folder = Path(folder)
        for name in options.parts:
            print(f"== {name}")
            parts[name](options)


if __name__ == "__main__":
    main()

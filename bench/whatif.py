"""`lineal whatif` against real speedups, and beside Coz.

accuracy  five programs, unmodified: the predicted saving from halving each function, and the real
progress  the same with a progress point
coz       the same under Debian's Coz, which needs a progress point and plain DWARF 4
overhead  how much sampling with no delay slows them
pigz      a verdict on Debian's pigz, and whether its output is intact"""

import argparse
import gzip
import json
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "bench" / "whatif_programs.c"
PROGRAMS = {
    "barrier": ["long_side", "short_side", "between_rounds"],
    "lock": ["inside_lock", "outside_lock"],
    "queue": ["produce", "consume"],
    "pipe": ["encode", "decode"],
    "openmp": ["parallel_part", "serial_part"],
}
FOREVER = 10**9


def build(options: argparse.Namespace, name: str, *flags: str) -> Path:
    path = options.folder / name
    include = f"-I{ROOT}/profiler/include"
    command = ["cc", "-O2", "-fopenmp", "-fno-ipa-icf", include, *flags, SOURCE, "-o", path]
    subprocess.run(command, check=True)
    return path


def seconds_of(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run([*map(str, command)], check=True)
    return time.perf_counter() - start


@cache
def real_saving(program: Path, name: str, rounds: int, unit: int, function: str) -> float:
    """The median of 21 pairs of runs, in points."""
    common = [program, name, rounds, unit]
    ratios = [seconds_of(*common, function) / seconds_of(*common) for _ in range(21)]
    return 100 * (1 - median(ratios))


def whatif(
    options: argparse.Namespace, *command: object, seconds: float = 0, more: Iterable[object] = ()
) -> Any:
    flags = ["--json", "--quiet", "--time-limit", seconds or options.seconds, *more, "--"]
    line = [*map(str, [options.lineal, "whatif", *flags, *command])]
    done = subprocess.run(line, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def real(options: argparse.Namespace, name: str, function: str) -> float:
    return real_saving(options.plain, name, options.rounds, options.unit, function)


def compare(options: argparse.Namespace, program: Path, rounds: int) -> None:
    print(f"{'':26}{'CPU share':>10}{'real':>7}{'predicted':>16}{'error':>7}")
    for name in options.only:
        result = whatif(options, program, name, rounds, options.unit)
        busiest = max(result["functions"].items(), key=lambda each: each[1]["cpu_share"])[0]
        print(f"{name}: {result['seconds']:.0f} s; names {result['limiting_function']}; ", end="")
        print(f"busiest {busiest}; warnings {[each.split(':')[0] for each in result['warnings']]}")
        for function in PROGRAMS[name]:
            found, truth = result["functions"][function], real(options, name, function)
            saved, high = (100 * found["curve"][5][key] for key in ("saved", "high"))
            print(
                f"  {function:24}{100 * found['cpu_share']:10.1f}{truth:7.1f}"
                f"{saved:9.1f} +-{high - saved:4.1f}{saved - truth:+7.1f}",
                flush=True,
            )


def accuracy(options: argparse.Namespace) -> None:
    compare(options, options.plain, options.rounds)


def progress(options: argparse.Namespace) -> None:
    compare(options, build(options, "marked", "-DMARKED"), FOREVER)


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


def coz(options: argparse.Namespace) -> None:
    """It is asked for just the figures that are compared: half of its time goes to a speedup of
    50%, and half to none."""
    program = build(options, "for-coz", "-DWITH_COZ", "-gdwarf-4", "-gno-variable-location-views")
    lines = SOURCE.read_text().splitlines()
    print(f"{'':26}{'real':>7}{'Coz':>7}{'error':>7}")
    for name in options.only:
        output = options.folder / f"{name}.coz"
        for speedup in (0, 50):
            flags = ["-o", output, "--fixed-speedup", speedup, "---"]
            command = ["coz", "run", *flags, program, name, FOREVER, options.unit]
            limited = ["timeout", "-s", "KILL", options.seconds / 2, *command]
            subprocess.run([*map(str, limited)], capture_output=True, check=False)
        savings = coz_savings(output.read_text())
        print(f"{name}: {options.seconds:g} s")
        for function in PROGRAMS[name]:
            line = next(i for i, text in enumerate(lines, 1) if f"WORK({function}," in text)
            saved, truth = savings.get(line, float("nan")), real(options, name, function)
            print(f"  {function:24}{truth:7.1f}{saved:7.1f}{saved - truth:+7.1f}", flush=True)


def overhead(options: argparse.Namespace) -> None:
    """A study too short for a second run takes turns with a plain run. Both time themselves."""
    output = options.folder / "seconds"
    timed = build(options, "timed", "-DTIMED")
    for name in options.only:
        command = [timed, name, options.rounds, options.unit]
        ratios = []
        for _ in range(15):
            alone = float(subprocess.check_output([*map(str, command)]))
            whatif(options, *command, seconds=1.9 * alone, more=["--output", output])
            ratios.append(float(output.read_text()) / alone)
        print(f"{name:10}{100 * (median(ratios) - 1):+5.1f}%", flush=True)


def pigz(options: argparse.Namespace) -> None:
    text = b"".join(path.read_bytes() for path in sorted(ROOT.glob("src/**/*.c"))) * 50
    (path := options.folder / "sources").write_bytes(text)
    result = whatif(options, "pigz", "-p", 2, "-kf", path, seconds=60)
    print(f"{len(text) / 1e6:.0f} MB. {result['method']}", result["verdict"], sep="\n")
    print(*result["warnings"], sep="\n")
    print("Output intact:", gzip.decompress(Path(f"{path}.gz").read_bytes()) == text)


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, progress, coz, overhead, pigz)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--parts", nargs="+", choices=parts, default=[*parts])
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=[*PROGRAMS])
    parser.add_argument("--lineal", default=ROOT / "build" / "lineal")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--rounds", type=int, default=60, help="in a run with no progress point")
    parser.add_argument("--unit", type=int, default=1000, help="of work, in about microseconds")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.folder = Path(folder)
        options.plain = build(options, "plain")
        for name in options.parts:
            print(f"== {name}")
            parts[name](options)


if __name__ == "__main__":
    main()

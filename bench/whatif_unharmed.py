"""Real programs under `lineal whatif`: is every output and status what it is alone?

Each is studied 20 times. A shell notes the status and a checksum of every run, delayed or not.
They are Debian's: golang-go hugo fzf nodejs ripgrep python3 pigz xz-utils zstd sqlite3 jq ruby."""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# A loop in WebAssembly that counts its argument down.
WASM = "0061736d0100000001060160017f017f03020100070501016600000a12011000034020004101"
WASM += "6b22000d000b20000b"
NODE = f"""const module = new WebAssembly.Module(Buffer.from("{WASM}", "hex"));
setTimeout(() => console.log(new WebAssembly.Instance(module).exports.f(5e7)), 5)"""
PYTHON = """import asyncio, concurrent.futures, subprocess, zlib
text = open("text", "rb").read()[:300000]
with concurrent.futures.ThreadPoolExecutor(3) as pool:
    print([len(packed) for packed in pool.map(zlib.compress, [text] * 3)])
print(asyncio.run(asyncio.sleep(0.01, 7)), subprocess.run("false").returncode)"""
BASH = """exec 100>fd; trap 'echo urgent' URG; kill -URG $$
for ((i = 0; i < 10000; i++)); do sum=$((sum + i)); done
echo $sum >&100; cat fd | tr 0 o; exit 3"""
COMMANDS = {
    "fiber": "./cases fiber",
    "daemon": "./cases daemon",
    "no_match": "./cases no_match",
    "go (Go)": "go doc -all strings",
    "hugo (Go)": "hugo gen chromastyles --style monokai",
    "fzf (Go)": "fzf --filter static < text",
    "node (WebAssembly)": "node script.js",
    "rg (Rust)": r"rg -j2 -c '\w+_\w+\(\w+\)' text",
    "python3": "python3 script.py",
    "bash": "bash script.sh",
    "pigz": "pigz -n -p 2 -c text",
    "xz": "xz -1 -T2 --block-size=300000 -c text",
    "zstd": "zstd -9 -T2 -B600000 -c text",
    "grep": "grep -ciE '(a|b)+q{9}' text",
    "sqlite3": "sqlite3 :memory: 'select sum(value) from generate_series(1, 1000000)'",
    "jq": "jq -n '[range(50000)] | add'",
    "ruby": "ruby -e 'p Thread.new { Fiber.new { (1..1000000).inject { _1 ^ _2 } }.resume }.value'",
}
PLACES = {"PATH": "/usr/bin:/bin", "HOME": "/nonexistent"}


def prepare(folder: Path) -> None:
    text = b"".join(path.read_bytes() for path in sorted(ROOT.glob("src/**/*.c")))
    (folder / "text").write_bytes(text)
    for name, script in (("script.js", NODE), ("script.py", PYTHON), ("script.sh", BASH)):
        (folder / name).write_text(script)
    source = ROOT / "tests" / "fixtures" / "whatif" / "cases.c"
    subprocess.run(["cc", "-O2", "-g", "-pthread", source, "-o", folder / "cases"], check=True)


def run(folder: Path, *command: object) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [*map(str, command)],
        cwd=folder,
        env=PLACES | {"GOCACHE": str(folder / "cache")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )


def try_program(options: argparse.Namespace, folder: Path, command: str) -> str:
    script = f"({command}; echo $? > status) | cat > out; echo $(cat status; cksum < out) >> log"
    noted = ["sh", "-c", f"{script}; cat out; exit $(cat status)"]
    (folder / "log").unlink(missing_ok=True)
    start = time.perf_counter()
    alone = run(folder, *noted)
    limit = max(10 * (time.perf_counter() - start), 0.5)
    flags = ["--json", "--quiet", "--output", "kept", "--time-limit"]
    same = delayed = 0
    for _ in range(options.studies):
        study = run(folder, options.lineal, "whatif", *flags, limit, "--", *noted)
        if study.returncode:
            return study.stderr.decode()
        result = json.loads(study.stdout)
        same += (result["status"], (folder / "kept").read_bytes()) == (
            alone.returncode,
            alone.stdout,
        )
        limit = max(9 * result["unit_seconds"], 0.5)
        delayed += result["check"]["stretch"] is not None
    first, *runs = (folder / "log").read_text().splitlines()
    return (
        f"status {alone.returncode}, {len(alone.stdout)} bytes; "
        f"the same in {same} of {options.studies} studies "
        f"({delayed} with delays), and in {runs.count(first)} of their {len(runs)} runs"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lineal", type=Path, default=ROOT / "build" / "lineal")
    parser.add_argument("--studies", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        prepare(folder := Path(name))
        for label, command in COMMANDS.items():
            program = command.split()[0]
            found = program == "./cases" or shutil.which(program, path=PLACES["PATH"])
            print(
                f"{label:20}{try_program(options, folder, command) if found else 'not installed'}",
                flush=True,
            )


if __name__ == "__main__":
    main()

"""Writes the notices for other people's code in an unpacked wheel: notices.py WHEEL BUILD

That code is found, and not listed here: the libraries that auditwheel copied in, and the archives
and headers that the build read. Its licences are those of the Debian packages that own the files.
"""

import platform
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

COMMON_LICENCES = Path("/usr/share/common-licenses")
# The compiler's and the system's own files put no terms on a program that is built with them.
TOOLCHAIN = re.compile(r"glibc|linux|gcc-\d+|llvm-toolchain-\d+")
PREFACE = """\
Lineal is under the MIT licence. This wheel also holds the libraries below, as {system} built
them. Each remains under its own terms, and several are covered by the GNU Lesser General Public
License (LGPL). The files that are named with a library lie in this folder, and give its copyright
holders and the full text of its licences. The command fetches its complete source, with the changes
and the build rules of {system}, on that system. The address is that of its makers.

You may change these libraries, use Lineal with the changed ones, and reverse engineer it to debug
such changes. A bundled library is a file of its own, which you can replace with your build of it.
Nothing in it was changed but its name, and the names and search path of the libraries that it
needs. To replace one that is compiled in, install your build of it and run `./dev wheel` in
Lineal's source, which is under the MIT licence and comes from where this wheel does.
"""


class Source(NamedTuple):
    """A source package."""

    name: str
    version: str


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, encoding="utf-8")


def owners(patterns: list[str]) -> set[str]:
    """Fails for a file that no package owns, since its terms are then unknown."""
    lines = output("dpkg-query", "--search", *patterns).splitlines()
    return {line.split(": ")[0].split(", ")[0] for line in lines if not line.startswith("diver")}


def source_of(package: str) -> Source:
    fields = "--showformat=${source:Package} ${source:Version}"
    return Source(*output("dpkg-query", "--show", fields, package).split())


def bundled(wheel: Path) -> dict[str, str]:
    """The package of each library. auditwheel puts a hash into its name."""
    packages = {}
    for file in sorted(wheel.glob("*.libs/*")):
        name = re.sub(r"-[0-9a-f]{8}\.", ".", file.name, count=1)
        packages[str(file.relative_to(wheel))] = min(owners([f"*/{name}"]))
    return packages


def linked_archives(build: Path) -> set[Path]:
    """For -lNAME, the linker takes an archive only where there is no shared library."""
    commands = output("ninja", "-C", build, "-t", "commands").splitlines()
    links = [shlex.split(line) for line in commands if " -o " in line and " -c " not in line]
    words = {word for link in links for word in link}
    paths = {Path(word) for word in words if word.startswith("/") and word.endswith(".a")}
    for name in (word[2:] for word in words if word.startswith("-l")):
        shared, static = (
            Path(output("cc", f"-print-file-name=lib{name}.{kind}").strip()) for kind in ("so", "a")
        )
        if static.is_absolute() and not shared.is_absolute():
            paths.add(static)
    return paths


def included_headers(build: Path) -> set[Path]:
    """Some libraries, such as xxHash, are compiled in from their headers alone."""
    return {*map(Path, re.findall(r"^ +(/.+)$", output("ninja", "-C", build, "-t", "deps"), re.M))}


def system_files(paths: set[Path], build: Path) -> list[str]:
    ours = (Path(__file__).resolve().parents[1], build.resolve())
    resolved = {path.resolve() for path in paths}
    return sorted(str(path) for path in resolved if not any(map(path.is_relative_to, ours)))


def copy_licences(package: str, source: Source, folder: Path) -> list[str]:
    """Debian keeps the long licences apart, and a package may point to the wrong one of them. So
    this takes every version of each that is mentioned. The LGPL builds on the GPL."""
    text = Path("/usr/share/doc", package.split(":")[0], "copyright").read_text(encoding="utf-8")
    (folder / f"{source.name}.copyright").write_text(text, encoding="utf-8")
    mentioned = re.sub(r"LGPL|(Lesser|Library)\s+General", "LGPL GPL", text)
    common = [
        file
        for file in sorted(COMMON_LICENCES.iterdir())
        if not file.is_symlink() and re.search(rf"\b{file.name.split('-')[0]}\b", mentioned)
    ]
    for file in common:
        shutil.copy(file, folder)
    return [f"{source.name}.copyright", *(file.name for file in common)]


def main() -> None:
    wheel, build = map(Path, sys.argv[1:])
    (folder := next(wheel.glob("*.dist-info")) / "licenses").mkdir(exist_ok=True)
    uses = [(package, f"Bundled: {file}") for file, package in bundled(wheel).items()]
    for archive in system_files(linked_archives(build), build):
        uses.append((min(owners([archive])), f"Compiled in: {Path(archive).name}"))
    for package in sorted(owners(system_files(included_headers(build), build))):
        uses.append((package, "Compiled in: any code in its headers"))

    packages: dict[Source, str] = {}
    lines: dict[Source, dict[str, None]] = defaultdict(dict)
    for package, line in uses:
        source = source_of(package)
        if line.startswith("Bundled") or not TOOLCHAIN.fullmatch(source.name):
            packages.setdefault(source, package)
            lines[source][line] = None

    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    parts = [textwrap.fill(each, 100) for each in PREFACE.format(system=system).split("\n\n")]
    for source, package in sorted(packages.items()):
        section = [
            f"{source.name} {source.version}",
            *lines[source],
            f"Licences: {' '.join(copy_licences(package, source, folder))}",
            f"Source: apt-get source {source.name}={source.version}",
            f"Upstream: {output('dpkg-query', '--show', '--showformat=${Homepage}', package)}",
        ]
        parts.append("\n  ".join(section))
    (folder / "NOTICE").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

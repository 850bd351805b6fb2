"""What meson install gives, and using it from outside the checkout."""

import os
import re
import subprocess
from pathlib import Path

from harness import LINEAL, CommandTest

ROOT = Path(__file__).parents[2]
HEADERS = [*(ROOT / "include" / "lineal").glob("*.h"), ROOT / "profiler" / "include" / "causal.h"]
DECLARED = r"(?m)^(?:LINEAL|CAUSAL)_API\s[^(;]*?(\w+)\("
SYMBOLS = sorted(name for header in HEADERS for name in re.findall(DECLARED, header.read_text()))


class InstallTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.shell(f"meson install -C '{Path(LINEAL).parent}' --no-rebuild --destdir \"$PWD/root\"")

    def shell(self, command, **environment):
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            env=os.environ | environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def installed(self, name):
        (path,) = (self.folder / "root").glob(f"**/{name}")
        return path

    def test_only_the_public_functions_are_exported_under_a_soname(self):
        for name in ("lineal", "causal"):
            expected = [symbol for symbol in SYMBOLS if symbol.startswith(name)]
            shared, static = self.installed(f"lib{name}.so.0"), self.installed(f"lib{name}.a")
            for listing in (f"nm -D --defined-only '{shared}'", f"nm -g --defined-only '{static}'"):
                self.assertEqual(
                    sorted(re.findall(r"(?m)^\w+ \w (\w+)$", self.shell(listing))), expected
                )
            self.assertIn(f"soname: [lib{name}.so.0]", self.shell(f"readelf -d '{shared}'"))

    def test_every_public_function_is_tried_with_wrong_arguments(self):
        calls = (ROOT / "tests" / "library" / "test_arguments.c").read_text()
        self.assertGreater(len(SYMBOLS), 100)
        self.assertEqual(set(SYMBOLS) - set(re.findall(r"(?m)^ +[A-Z]+\(\s*(\w+),", calls)), set())

    def test_examples_build_with_pkg_config_alone(self):
        where = {
            "PKG_CONFIG_PATH": str(self.installed("lineal.pc").parent),
            "PKG_CONFIG_SYSROOT_DIR": str(self.folder / "root"),
        }
        libraries = self.installed("liblineal.so").parent
        build = f"cc '{ROOT}/examples/fit_table.c' $(pkg-config --cflags --libs %s lineal) -o fit"
        self.shell(build % "", **where)
        shared = self.shell("./fit", LD_LIBRARY_PATH=str(libraries))
        self.assertRegex(shared, "^y = .*f1")
        self.shell(
            f"cc '{ROOT}/examples/image_pipeline.c' $(pkg-config --cflags --libs causal) -pthread",
            **where,
        )
        self.shell(f"rm '{libraries}'/*.so*")
        self.shell(build % "--static", **where)
        self.assertEqual(self.shell("./fit"), shared)

    def test_the_man_page_and_the_completion_know_the_commands(self):
        def completions(*words):
            line = f"COMP_WORDS=(lineal {' '.join(words)}); COMP_CWORD={len(words)}"
            script = f"source '{self.installed('completions/lineal')}'; {line}"
            return self.shell(
                f"{script}; _lineal '{self.installed('bin/lineal')}'; echo ${{COMPREPLY[*]}}"
            ).split()

        commands = completions("''")
        self.assertEqual(len(commands), 13)
        self.assertEqual(completions("run", "--cache-"), ["--cache-memory"])
        self.assertEqual(completions("run", "--placement", "''"), ["spread", "compact"])
        self.assertEqual(completions("bench", "k"), ["kernels"])
        page = self.installed("lineal.1").read_text()
        self.assertEqual(re.findall(r"(?m)^\.B[IR]? ([a-z]+)\b", page.split(".SH ")[4]), commands)

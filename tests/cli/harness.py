"""Runs the lineal command for the tests. meson sets LINEAL and INTERPOSERS."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

LINEAL = os.environ["LINEAL"]
SMALL = ["--random", "200x3", "--population", "60", "--generations", "5"]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def lineal(self, *arguments, status=0, stdin="", **environment):
        done = subprocess.run(
            [LINEAL, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=self.folder,
            env=os.environ | environment,
            timeout=200,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def json(self, *arguments, **options):
        return json.loads(self.lineal(*arguments, "--json", **options).stdout)

    def refused(self, status, cause, *arguments):
        done = self.lineal(*arguments, status=status)
        self.assertIn(cause, done.stderr)
        self.assertEqual(done.stdout, "")

    def interposer(self, name):
        if not os.environ.get("INTERPOSERS"):
            self.skipTest("sanitizers do not mix with LD_PRELOAD")
        return f"{os.environ['INTERPOSERS']}/lib{name}.so"

    def public_data(self, name):
        path = Path(os.environ.get("LINEAL_DATA", "")) / name
        if not path.is_file():
            self.skipTest(f"set LINEAL_DATA to a folder that holds {name}")
        return path

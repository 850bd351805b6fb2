"""Runs the lineal command for the tests. meson sets LINEAL and INTERPOSERS."""

import csv
import json
import os
import random
import shutil
import subprocess
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path

LINEAL = os.environ["LINEAL"]
CASES = Path(__file__).resolve().parents[1] / "fixtures" / "cases"
SMALL = ["--random", "200x3", "--population", "60", "--generations", "5"]


def uniform_rows(count, *ranges):
    draw = random.Random(1)
    return [[draw.uniform(*bounds) for bounds in ranges] for _ in range(count)]


class Page(HTMLParser):
    """The elements of a document, each with the text that directly follows its start."""

    def __init__(self, html):
        super().__init__()
        self.elements = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append([tag, dict(attrs), ""])

    def handle_data(self, data):
        if self.elements:
            self.elements[-1][2] += data

    def text_of(self, wanted):
        return [text.strip() for tag, _, text in self.elements if tag == wanted]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def table(self, name, header, rows):
        with (self.folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return name

    def predictions(self, model, data):
        lines = self.lineal("predict", model, data).stdout.splitlines()
        return [row[0] for row in csv.reader(lines)][1:]

    def program(self, name):
        """A program that CI installs, and that a test may go without elsewhere."""
        path = shutil.which(name)
        if not path:
            self.assertFalse(os.environ.get("CI"), f"CI must install {name}")
            self.skipTest(f"{name} is not installed")
        return path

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
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def json(self, *arguments, **options):
        return json.loads(self.lineal(*arguments, "--json", **options).stdout)

    def use_program(self, *lines):
        """Makes model.json one of version 2, which holds a program."""
        model = json.loads(self.read("model.json"))
        model.pop("front", None)
        self.write("model.json", json.dumps(model | {"version": 2, "program": lines}))

    def refused(self, status, cause, *arguments):
        done = self.lineal(*arguments, status=status)
        self.assertIn(cause, done.stderr)
        self.assertEqual(done.stdout, "")

    def interposer(self, name):
        if not os.environ.get("INTERPOSERS"):
            self.skipTest("sanitizers do not mix with LD_PRELOAD")
        return f"{os.environ['INTERPOSERS']}/lib{name}.so"

    def cpu_clock(self, *interposers):
        """An environment in which time passes only while the command runs, so that a time limit
        buys the same work on a busy machine. Sanitizers allow only the real clock."""
        if not interposers and not os.environ.get("INTERPOSERS"):
            return {}
        libraries = map(self.interposer, ["clocks", *interposers])
        return {"LD_PRELOAD": " ".join(libraries), "CPU_CLOCK": "1"}

    def compete(self):
        """Keeps every CPU busy three times over, until the test ends."""
        for _ in range(3 * len(os.sched_getaffinity(0))):
            rival = subprocess.Popen(["yes"], stdout=subprocess.DEVNULL)
            self.addCleanup(rival.wait)
            self.addCleanup(rival.kill)

    def browse(self, name):
        """The page as Chromium builds it, which must need no script and no other file."""
        browser = self.program("chromium")
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.folder}/browser"]
        command = [browser, *flags, "--dump-dom", (self.folder / name).as_uri()]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=120, check=True
        )
        page = Page(done.stdout)
        for tag, attributes, _ in page.elements:
            self.assertNotEqual(tag, "script")
            self.assertNotIn("src", attributes)
            self.assertTrue(attributes.get("href", "data:").startswith("data:"))
        return page

    def public_data(self, name):
        path = Path(os.environ.get("LINEAL_DATA", "")) / name
        if not path.is_file():
            self.skipTest(f"set LINEAL_DATA to a folder that holds {name}")
        return path

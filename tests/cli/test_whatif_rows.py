"""The functions and lines that `lineal whatif` finds."""

import os
import shutil
import sys

from whatif_harness import SOURCES, WhatifTest, build, kinds, measured

SCRIPT = """import json, threading, time

def größe():
    total = 0
    for number in range(600_000):
        total += number * number % 7

class Reader:
    def parse(self):
        for _ in range(300):
            json.loads(json.dumps(list(range(500))))

def pause():
    time.sleep(0.03)

threads = [threading.Thread(target=work) for work in (größe, Reader().parse)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
pause()
"""


def line_with(source, text):
    lines = (SOURCES / source).read_text().splitlines()
    return f"{source}:{next(number for number, line in enumerate(lines, 1) if text in line)}"


class RowsTest(WhatifTest):
    def shares(self, *command, rows="functions", **options):
        result = self.whatif(*command, until=bool, **options)
        return {name: row["cpu_share"] for name, row in result[rows].items()}

    @measured
    def test_names_are_demangled_and_found_in_libraries(self):
        library = build("program", "-shared", "-fPIC", "-DLIBRARY", name="libwork.so")
        found = self.shares(build("program", "-Wl,--no-as-needed", library), "names")
        self.assertLessEqual(
            {"Shape::area", "shapes::total", "shapes::draw", "in_library"}, set(found)
        )

    @measured
    def test_a_stripped_program_keeps_its_functions_apart(self):
        result = self.whatif(build("program", "-s", name="bare"), "plain")
        own = [
            row["self_share"]
            for name, row in result["functions"].items()
            if name.startswith("bare+0x")
        ]
        self.assertEqual(sum(share > 0.1 for share in own), 2)
        self.assertIn("No symbols", kinds(result))

    @measured
    def test_a_program_at_a_fixed_address(self):
        self.assert_three_to_one(self.whatif(build("program", "-no-pie"), "plain"))

    def test_functions_can_be_named(self):
        self.assertEqual(
            list(self.shares(build("program"), "plain", flags=["--function", "small"])), ["small"]
        )
        cause = "--function absent: no sample fell in a function of that name"
        self.refused(1, cause, "whatif", "--function", "absent", "--", build("program"), "plain")

    @measured
    def test_a_function_includes_the_library_that_it_calls(self):
        found = self.whatif(build("cases"), "callees", until=bool)["functions"]
        self.assertLessEqual(set(found) - {"[kernel]"}, {"rank", "store", "by_value"})
        self.assertGreater(found["rank"]["cpu_share"] + found["store"]["cpu_share"], 0.9)
        self.assertLess(found["rank"]["self_share"], found["rank"]["cpu_share"] / 4)
        own = self.shares(build("cases"), "callees", flags=["--self"])
        self.assertLess(own.get("rank", 0), found["rank"]["cpu_share"] / 4)
        self.assertGreater(len(set(own) - set(found)), 0)

    @measured
    def test_a_function_includes_its_time_in_the_kernel(self):
        found = self.finely(build("program"), "calls_the_kernel")["functions"]
        self.assertGreater(found["in_kernel"]["cpu_share"], 0.7 * found["[kernel]"]["cpu_share"])
        self.assertLess(found["small"]["cpu_share"], 1.3 * found["small"]["self_share"])

    @measured
    def test_inlined_functions_and_lines_need_debug_information(self):
        program = build("cases", "-g")
        found = self.shares(program, "inlined")
        self.assertAlmostEqual(found["solve"], 0.75, delta=0.15)
        self.assertAlmostEqual(found["parse"], 0.25, delta=0.15)
        lines = self.shares(program, "inlined", rows="lines", flags=["--lines"])
        self.assertAlmostEqual(max(lines.values()), 0.75, delta=0.15)
        call = line_with("cases.c", 'solve(cost("solve"')
        named = self.shares(
            program, "inlined", rows="lines", flags=["--line", f"some/folder/{call}"]
        )
        self.assertEqual(list(named), [call])
        self.assertGreater(named[call], 0.6)
        bare = self.whatif(build("cases"), "inlined", until=bool)
        self.assertGreater(bare["functions"]["inlined"]["cpu_share"], 0.9)
        self.assertIn("build with -g", bare["warnings"][-1])
        self.refused(1, "Build it with -g", "whatif", "--lines", build("cases"), "inlined")

    @measured
    def test_the_functions_lines_and_waits_of_python(self):
        """LINEAL_PYTHONS may list more interpreters."""
        self.write("script.py", SCRIPT)
        known = [sys.executable] if (3, 11) <= sys.version_info[:2] <= (3, 15) else []
        for python in known + os.environ.get("LINEAL_PYTHONS", "").split():
            result = self.whatif(shutil.which(python), "-S", "script.py", seconds=1.5)
            for name in ("größe", "Reader.parse"):
                self.assertGreater(result["functions"][name]["cpu_share"], 0.1)
            self.assertEqual(result["functions"]["größe"]["source"]["text"][0], "def größe():")
            self.assertEqual(list(result["waits"]), ["pause"])
            self.assertNotIn("Not sampled", kinds(result))
            lines = self.shares(python, "-S", "script.py", rows="lines", flags=["--lines"])
            self.assertLessEqual({"script.py:6", "script.py:11"}, set(lines))

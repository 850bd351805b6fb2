"""Includes in src/ go only downward, and only to another folder's public headers."""

import graphlib
import re
import shutil
import tempfile
import unittest
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[2]

# Every folder of src/, from the top layer down, with the headers that other layers may include.
# A folder and its subfolders are one layer. A header marked + is public only within that layer,
# and one that is not listed is private to its folder.
FOLDERS = {
    "cli": "",
    "report": "classes.h compare.h fit.h forecast.h html.h json.h overlay.h profile.h run.h "
    "study.h suite.h terminal.h",
    "measure": "commands.h statistics.h suite.h timings.h",
    "regression": "",
    "search": "experiment.h +language.h +population.h +representation.h +tunables.h",
    "search/checkpoint": "+checkpoint.h",
    "search/choice": "+choice.h",
    "search/formulas": "+offspring.h",
    "search/islands": "+islands.h",
    "search/linear": "",
    "search/problem": "+problem.h",
    "search/select": "+fitness.h +front.h +selector.h",
    "search/terms": "",
    "model": "classes.h estimates.h model.h scorer.h units.h",
    "model/export": "",
    "eval": "engine.h inspect.h lexicase.h",
    "eval/adapt": "+cache_model.h +controller.h",
    "fit": "estimation.h fitter.h gram.h linear.h noise.h terms.h thresholds.h",
    "expression": "algebra.h bounds.h evaluation.h expression.h program.h units.h",
    "cache": "arena.h copy_cost.h memo.h terms.h trace.h",
    "exec": "backend.h doubles.h probe.h results.h +bits.h",
    "exec/ir": "speculation.h +plan.h",
    "exec/jit": "+pages.h",
    "exec/scalar": "kernels.h math.h scalar.h",
    "exec/vector": "",
    "data": "cell.h columns.h table.h unicode.h",
    "pool": "cgroup.h hardware.h ledger.h phases.h pool.h region.h slice.h virtual.h",
    "settings": "notices.h settings.h table.h",
    "program": "instruction.h liveness.h tree.h",
    "operators": "functions.h kernels.h shortcuts.h table.h values.h",
    "base": "clock.h common.h destination.h distributions.h error.h float_mode.h hash.h input.h "
    "median.h number.h phrase.h random.h replace.h stored.h text.h",
}
LAYERS = [folder for folder in FOLDERS if "/" not in folder]


def includes(root, folder):
    """Each file below the folder, with each header of src/ that it includes, however spelled."""
    source = root / "src"
    for file in sorted((root / folder).rglob("*.[ch]")):
        text = file.read_text(encoding="utf-8")
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', text, re.MULTILINE):
            found = [
                path.resolve() for path in (file.parent / name, source / name) if path.exists()
            ]
            if found and found[0].is_relative_to(source):
                yield file.relative_to(root), PurePosixPath(found[0].relative_to(source))


def objection(folder, header):
    home = str(header.parent)
    if home == folder:
        return None
    for name in (folder, home):
        if name not in FOLDERS:
            return f"but {name} is not in FOLDERS"
    own_layer, its_layer = (LAYERS.index(name.split("/")[0]) for name in (folder, home))
    if its_layer < own_layer:
        return "which is in a higher layer"
    public = FOLDERS[home].split()
    if header.name in public or (its_layer == own_layer and f"+{header.name}" in public):
        return None
    return "which is private"


def faults(root):
    found = [
        f"{file} includes {header}, {reason}"
        for file, header in includes(root, "src")
        if (reason := objection(str(file.parent.relative_to("src")), header))
    ]
    return found + [
        f"{file} includes {header}, but the profiler stands alone"
        for file, header in includes(root, "profiler")
    ]


def subfolder_order(root):
    """Raises CycleError on a circle. A layer's own folder runs its subfolders, and is left out."""
    needs = {}
    for file, header in includes(root, "src"):
        folders = [str(file.parent.relative_to("src")), str(header.parent)]
        if folders[0] != folders[1] and all("/" in folder for folder in folders):
            needs.setdefault(folders[0], set()).add(folders[1])
    return list(graphlib.TopologicalSorter(needs).static_order())


class IncludesTest(unittest.TestCase):
    maxDiff = None

    def test_the_sources_keep_to_the_table(self):
        self.assertEqual(faults(ROOT), [])

    def test_no_subfolders_include_each_other(self):
        order = subfolder_order(ROOT)
        self.assertLess(order.index("search/problem"), order.index("search/choice"))

    def test_the_table_names_only_headers_that_exist(self):
        listed = [
            f"{folder}/{name.lstrip('+')}"
            for folder, names in FOLDERS.items()
            for name in names.split()
        ]
        self.assertEqual([name for name in listed if not (ROOT / "src" / name).exists()], [])

    def test_each_kind_of_fault_is_caught(self):
        planted = {
            "src/base/up.c": ('"exec/backend.h"', "exec/backend.h, which is in a higher layer"),
            "src/cli/private.c": ("<exec/jit/x86.h>", "exec/jit/x86.h, which is private"),
            "src/eval/inner.c": ('"exec/ir/plan.h"', "exec/ir/plan.h, which is private"),
            "src/exec/ir/beside.c": ('"../jit/x86.h"', "exec/jit/x86.h, which is private"),
            "src/new/file.c": ('"base/common.h"', "base/common.h, but new is not in FOLDERS"),
            "profiler/tied.c": ('"base/common.h"', "base/common.h, but the profiler stands alone"),
        }
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder).resolve()
            shutil.copytree(ROOT / "src", root / "src")
            before = faults(root)
            for file, (header, _) in planted.items():
                (root / file).parent.mkdir(exist_ok=True)
                (root / file).write_text(f"#include {header}\n", encoding="utf-8")
            self.assertEqual(
                [fault for fault in faults(root) if fault not in before],
                [f"{file} includes {fault}" for file, (_, fault) in planted.items()],
            )

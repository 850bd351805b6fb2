"""The examples in the README and the manual run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import LINEAL, CommandTest
from test_mpi import OPEN_MPI

ROOT, BUILD = Path(__file__).parents[2], Path(LINEAL).parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]

# Stands for both lineal and ./dev, and cuts the work short. Installing and testing are left out.
SHIM = f"""#!/bin/bash
[[ $0 == *dev ]] && {{ [[ $1 == run && $2 ]] || exit 0; shift; }}
case $1 in
run) [[ $* == *--resume* ]] || short=(--generations 3 --population 20) ;;
profile | tune) short=(--time-limit 0.3) ;;
whatif) exec '{LINEAL}' whatif --time-limit 5 "${{@:2}}" ;;
bench)
    if [[ $2 == standard ]]; then  # once for each form that the manual shows
        [[ -s "$*" ]] || '{LINEAL}' "$@" --repeats 1 >"$*" && exec cat "$*"
        exit 1
    fi
    short=(--repeats 1 --generations 2) ;;
compare) [[ $* != *--commands* ]] || short=(--repeats 1) ;;
esac
exec '{LINEAL}' "$@" "${{short[@]}}"
"""


def blocks(language):
    pattern = rf"(?ms)^```{language}\n(.*?)^```"
    return [(page.name, code) for page in PAGES for code in re.findall(pattern, page.read_text())]


class DocsTest(CommandTest):
    def setUp(self):
        super().setUp()
        for name in ("data.csv", "new.csv"):
            shutil.copy(ROOT / "tests" / "fixtures" / "table-1.csv", self.folder / name)

    def execute(self, page, *command):
        places = {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "PYTHONPATH": str(BUILD / "python"),
        }
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | OPEN_MPI | places,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        self.assertEqual(done.returncode, 0, f"{page}: {command}\n{done.stderr}")

    def test_shell_examples_run(self):
        self.program("mpirun")
        for name in ("lineal", "dev"):
            (self.folder / self.write(name, SHIM)).chmod(0o755)
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.folder / "build").mkdir()
        shutil.copy(LINEAL, self.folder / "build")
        self.assertGreater(len(blocks("sh")), 7)
        for page, code in blocks("sh"):
            self.execute(page, "bash", "-ec", code)
        for page, code in blocks("bash"):
            self.execute(page, "bash", "-nc", code)

    def test_python_examples_run(self):
        python = self.program(str(BUILD / "venv" / "bin" / "python"))
        self.assertGreater(len(blocks("python")), 2)
        self.execute("python", python, "-B", "-c", "\n".join(code for _, code in blocks("python")))

    def test_the_c_example_runs(self):
        (code,) = (code for page, code in blocks("c") if page == "library.md")
        self.write(
            "a.c", f"#include <lineal/lineal.h>\n#include <stdio.h>\nint main() {{\n{code}}}"
        )
        link = [f"-L{BUILD}/src", f"-Wl,-rpath,{BUILD}/src", "-llineal"]
        self.execute("library.md", "cc", "-Wall", "-Werror", f"-I{ROOT}/include", "a.c", *link)
        self.execute("library.md", "./a.out")
        self.assertEqual(len(self.predictions("model.json", "data.csv")), 48)

    def test_links_lead_to_files_and_headings(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
                anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                self.assertIn(anchor, anchors, page.name)

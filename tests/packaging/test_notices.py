"""The wheel's notices against what it holds.

LINEAL_WHEEL names a wheel to check. Without one, the package of this build and the libraries that
it loads are laid out as in a wheel, since building one takes minutes.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Symbols that show code which is compiled in.
SYMBOLS = {"libiberty": rb"cplus_demangle|rust_demangle", "xxhash": rb"XXH\w*_"}


def output(*command):
    return subprocess.check_output(command, encoding="utf-8")


def build_id(file):
    return re.search(r"Build ID: (\w+)", output("readelf", "--notes", file))[1]


def lay_out(wheel, build):
    for folder in ("lineal", "lineal.libs", "lineal-0.dist-info"):
        (wheel / folder).mkdir()
    for name in ("_lineal.so", "_command"):
        binary = shutil.copy(build / "python" / "lineal" / name, wheel / "lineal")
        for path in re.findall(r"=> (/\S+)", output("ldd", binary)):
            file = Path(path).resolve()
            if not re.match(r"lib(c|m|z|gcc_s|stdc\+\+|\w+san)\.", file.name):
                shutil.copy(file, wheel / "lineal.libs" / file.name.replace(".", "-0123abcd.", 1))
    subprocess.run([sys.executable, ROOT / "packaging" / "notices.py", wheel, build], check=True)


@unittest.skipUnless(shutil.which("dpkg-query"), "the wheel is built from Debian's packages")
class NoticeTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.wheel = Path(folder.name)
        if "LINEAL_WHEEL" in os.environ:
            with zipfile.ZipFile(os.environ["LINEAL_WHEEL"]) as archive:
                archive.extractall(cls.wheel)
        else:
            lay_out(cls.wheel, Path(os.environ["LINEAL"]).parent)
        (cls.licences,) = cls.wheel.glob("*.dist-info/licenses")
        cls.notice = (cls.licences / "NOTICE").read_text(encoding="utf-8")
        parts = [part for part in cls.notice.split("\n\n") if "\n  " in part]
        cls.sections = {part.split()[0]: part for part in parts}

    def texts_of(self, name):
        files = re.search(r"Licences: (.+)", self.sections[name])[1].split()
        return [(self.licences / file).read_text(encoding="utf-8") for file in files]

    def test_each_library_is_listed_under_the_source_that_it_was_built_from(self):
        fields = "--showformat=${source:Package} ${source:Version} ${binary:Package}\n"
        installed = [
            line.rsplit(" ", 1) for line in output("dpkg-query", "-W", fields).splitlines()
        ]
        listed = []
        for section in self.sections.values():
            if files := re.findall(r"Bundled: (.+)", section):
                packages = [name for source, name in installed if section.startswith(f"{source}\n")]
                paths = map(Path, output("dpkg-query", "--listfiles", *packages).splitlines())
                built = {
                    build_id(path)
                    for path in paths
                    if re.fullmatch(r"lib.*\.so[.\d]*", path.name) and not path.is_symlink()
                }
                self.assertLessEqual({build_id(self.wheel / file) for file in files}, built)
                listed += files
        held = [str(file.relative_to(self.wheel)) for file in self.wheel.glob("*.libs/*")]
        self.assertGreater(len(held), 5)
        self.assertCountEqual(listed, held)

    def test_code_that_is_compiled_in_is_listed(self):
        command = (self.wheel / "lineal" / "_command").read_bytes()
        for name, symbols in SYMBOLS.items():
            self.assertTrue(re.search(symbols, command), f"{name} is no longer compiled in")
            self.assertIn("Compiled in", self.sections[name])
        self.assertIn("Compiled in: libiberty.a", self.sections["libiberty"])

    def test_each_has_its_copyright_and_a_pointer_to_its_exact_source(self):
        for name, section in self.sections.items():
            with self.subTest(name):
                self.assertRegex(self.texts_of(name)[0], "(?i)copyright")
                self.assertIn(f"Source: apt-get source {name}={section.split()[1]}\n", section)
                self.assertRegex(section, r"Upstream: https?://")

    def test_the_licences_that_they_name_are_there_in_full(self):
        self.assertIn("GNU Lesser General Public", " ".join(self.notice.split()))
        for name in self.sections:
            for file in re.findall(r"common-licenses/([\w.-]*\w)", self.texts_of(name)[0]):
                text = Path("/usr/share/common-licenses", file).read_text(encoding="utf-8")
                self.assertTrue(text in self.texts_of(name), f"{name} lacks {file}")
        for name, title in [
            ("libiberty", "LESSER GENERAL PUBLIC LICENSE Version 2.1"),
            ("libcsv", "LESSER GENERAL PUBLIC LICENSE Version 2.1"),
            ("elfutils", "LESSER GENERAL PUBLIC LICENSE Version 3"),
            ("elfutils", "GNU GENERAL PUBLIC LICENSE Version 3"),
        ]:
            heads = [" ".join(text[:200].split()) for text in self.texts_of(name)]
            self.assertIn(title, " ".join(heads), name)

"""lineal export: every form is compiled or run, and compared with predict."""

import json
import random
import re
import subprocess

import numpy as np
import sympy
from harness import CommandTest

NAMES = [
    "N",
    "lambda",
    "sin",
    "r[1]",
    "a%b",
    "Δt (s)",
    "twin",
    "twin",
    'x"*/\\??/',
    "t1",
    "$_{#}&~^<",
]
UNIQUE = [*NAMES[:7], "twin.1", *NAMES[8:]]
EVERY_OPERATOR = """
r[4] = f1 + -2.5; r[5] = f2 - r[4]; r[5] = r[5] * f3; r[6] = r[5] / f4; r[6] = aq(r[6], f5);
r[7] = min(f6, r[6]); r[7] = max(r[7], f7); r[8] = abs(f8); r[8] = r[8] - r[7]; r[8] = neg(r[8]);
r[9] = square(r[8]); r[9] = r[9] - f9; r[9] = sqrt(r[9]); r[10] = tanh(f10); r[10] = exp(r[10]);
r[11] = log(f11); r[11] = sin(r[11]); r[12] = cos(r[9]); r[12] = 0.5 * r[12]; r[12] = asin(r[12]);
r[13] = pow(f4, f1); r[13] = 1e-05 * r[13]; r[12] = atan(r[12]);
r[1] = r[9] + r[10]; if f2 < f3; if r[9] > 0.5; r[1] = r[11] - r[1]; r[2] = r[12] - r[13];
r[1] = r[1] / r[10]; r[1] = r[1] - r[2];
r[4] = max(f1, 0); r[5] = min(f2, 0); r[6] = and(r[4], r[5]); r[7] = or(r[4], r[5]);
r[8] = xor(r[4], r[5]); r[6] = r[6] + r[8]; r[8] = nand(r[4], r[5]); r[7] = r[7] - r[8];
r[8] = nor(r[4], r[5]); r[6] = r[6] - r[8]; r[8] = not(r[5]); r[7] = r[7] * r[8];
r[6] = r[6] - r[7]; r[1] = r[1] + r[6]; r[3] = r[1] * r[12]
"""
MAIN = """
#include <stdio.h>
int main(void) {
    double x[sizeof predict_features / sizeof *predict_features];
    for (size_t i = 0; scanf("%lf", &x[i]) == 1; i = (i + 1) % (sizeof x / sizeof *x))
        if (i + 1 == sizeof x / sizeof *x)
            printf(FORMAT);
    return 0;
}
"""


class ExportTest(CommandTest):
    def export(self, form):
        return self.lineal("export", "model.json", "--to", form).stdout

    def execute(self, *command, stdin=""):
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=self.folder,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def by_c(self, rows, classes):
        shown = '"%s\\n", predict_labels[predict(x)]' if classes else '"%.17g\\n", predict(x)'
        self.write("model.c", self.export("c") + MAIN.replace("FORMAT", shown))
        self.execute(
            "cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "model.c", "-lm", "-o", "model"
        )
        return self.execute(
            "./model", stdin=" ".join(repr(x) for row in rows for x in row)
        ).splitlines()

    def by_python(self, rows):
        module = {}
        exec(self.export("python"), module)
        return list(module["predict"](rows))

    def by_sympy(self, names, rows):
        model = sympy.sympify(self.export("sympy"))
        symbols = {sympy.Symbol(name): sympy.Dummy() for name in names}

        def values(expression):
            function = sympy.lambdify([*symbols.values()], expression.xreplace(symbols), "numpy")
            with np.errstate(all="ignore"):
                return [float(function(*np.array(row, float))) for row in rows]

        if not isinstance(model, sympy.Dict):
            return values(model)
        labels = sorted(model, key=str)
        return [labels[k].name for k in np.argmax([values(model[x]) for x in labels], axis=0)]

    def by_program(self):
        self.lineal(
            "eval", "-", "data.csv", "--outputs", "outputs.csv", stdin=self.export("program")
        )
        return self.read("outputs.csv").splitlines()[1:]

    def assert_close(self, found, expected, tolerance=2e-4):
        np.testing.assert_allclose(
            np.array(found, float), np.array(expected, float), rtol=0, atol=tolerance
        )

    def write_awkward_model(self, targets):
        draw = random.Random(3)
        rows = [
            [draw.choice([0, *(round(draw.uniform(-2, 2), 3) for _ in range(5))]) for _ in NAMES]
            for _ in range(30)
        ]
        self.table(
            "data.csv",
            [*NAMES, "y & \\z"],
            [[*row, targets[i % len(targets)]] for i, row in enumerate(rows)],
        )
        self.lineal("run", "data.csv", "--generations", 0, "--model", "model.json")
        self.use_program(*(line.strip() for line in EVERY_OPERATOR.split(";")))
        return rows

    def test_every_operator_and_awkward_names_agree_with_predict(self):
        rows = self.write_awkward_model([0.5, 7.25, -3])
        expected = self.predictions("model.json", "data.csv")
        self.assertEqual(len(set(expected)), len(rows))
        self.assert_close(self.by_program(), expected)
        self.assert_close(self.by_c(rows, classes=False), expected)
        self.assert_close(self.by_python(rows), expected)
        self.assert_close(
            self.by_python(dict(zip(UNIQUE, np.array(rows).T, strict=True))), expected
        )
        self.assert_close(self.by_sympy(UNIQUE, rows), expected)

    def test_the_program_above_has_every_operator(self):
        self.table("data.csv", ["x", "y"], [[i, i] for i in range(30)])
        refusal = self.lineal("run", "data.csv", "--ops", "none", status=2)
        named = set(re.search(r"there are (\S+)", refusal.stderr)[1].split(","))
        infix = {"add", "sub", "mul", "div", "copy", "if"}
        self.assertEqual(set(re.findall(r"(\w+)\(", EVERY_OPERATOR)), named - infix)

    def test_classes_agree_with_predict(self):
        rows = self.write_awkward_model(["a\\b", "c'??/", "Ω*/"])
        expected = self.predictions("model.json", "data.csv")
        self.assertEqual(len(set(expected)), 3)
        self.assertEqual(self.by_program(), expected)
        self.assertEqual(self.by_c(rows, classes=True), expected)
        self.assertEqual(self.by_python(np.array(rows)), expected)
        self.assertEqual(self.by_sympy(UNIQUE, rows), expected)

    def test_an_evolved_model_keeps_offsets_categories_and_medians(self):
        rows = [[1.7e9 + i, "uv"[i % 2], None if i == 4 else i % 7] for i in range(80)]
        targets = [5e8 + i * (i % 2) + (i % 7) ** 2 for i in range(80)]
        self.table(
            "data.csv",
            ["t", "kind", "z", "y"],
            [[*row, y] for row, y in zip(rows, targets, strict=True)],
        )
        self.lineal("run", "data.csv", "--generations", 30, "--model", "model.json")
        expected = self.predictions("model.json", "data.csv")
        self.assert_close(expected[5:], targets[5:], tolerance=3)
        features = [
            [t, kind == "u", np.nan if z is None else z, kind == "v"] for t, kind, z in rows
        ]
        features = [[float(x) for x in row] for row in features]
        self.assert_close(self.by_python(rows), expected)
        self.assert_close(self.by_c(features, classes=False), expected)
        self.assert_close(
            self.by_sympy(["t", "kind=u", "z", "kind=v"], features[5:20]), expected[5:20], 1e-2
        )
        self.refused(1, "only float32", "export", "model.json", "--to", "program")

    def test_dates_keep_their_unit_and_origin_in_every_form(self):
        rows = [[f"{day}/02/2024", 20 + 0.5 * day] for day in range(3, 30)]
        self.table("data.csv", ["day */", "y"], rows)
        self.lineal("run", "data.csv", "--generations", 20, "--model", "model.json")
        for form in ("text", "program", "c", "python", "sympy", "latex", "dot"):
            self.assertIn("days since 2024-02-03", self.export(form), form)
        self.assert_close(self.predictions("model.json", self.write("a", "day */\n01/03/2024")), 35)
        self.assert_close(self.by_python([["01/03/2024"], [np.datetime64("2024-03-01")]]), 35)
        self.assert_close(self.by_c([[27]], classes=False), 35)
        self.assert_close(self.by_sympy(["day */"], [[27]]), 35)

    def test_the_python_export_finds_columns_as_predict_does(self):
        rows = [[i, i % 3, i % 5, i % 7, i + 0.5] for i in range(30)]
        self.table("data.csv", ["7", " a ", "", "b", "y"], rows)
        self.lineal(
            "run", "data.csv", "--header", "on", "--generations", 0, "--model", "model.json"
        )
        self.use_program("r[1] = f1 - f2", "r[1] = r[1] * f3", "r[1] = r[1] + f4")
        for names in ([7, " a ", "", "b"], ["7", "A", "Unnamed: 2", "b"], range(4)):
            self.assertEqual(
                self.by_python(dict(zip(names, [[9], [2], [3], [4]], strict=True))), [25]
            )
        with self.assertRaisesRegex(KeyError, "lacks the column '7'"):
            self.by_python({"a": [1]})

    def test_the_python_export_reads_truth_values_in_any_program_s_case(self):
        self.table("data.csv", ["k", "y"], [["false", 0.5], ["true", 1.5]] * 9)
        self.lineal("run", "data.csv", "--generations", 0, "--model", "model.json")
        self.use_program("r[1] = f2 - f1")
        rows = [["TRUE"], ["False"], [True], ["maybe"]]
        self.assert_close(self.by_python(rows), [1, -1, 1, 0])
        new = self.table("new.csv", ["k"], rows)
        self.assert_close(self.predictions("model.json", new), [1, -1, 1, 0])

    def test_a_formula_that_magnifies_rounding_draws_a_warning(self):
        self.table("data.csv", ["x", "y"], [[i, np.sin(i)] for i in range(1, 60)])
        self.lineal("run", "data.csv", "--generations", 0, "--model", "model.json")
        for program, forms in [
            (["r[1] = exp(f1)", "r[1] = cos(r[1])"], {"c", "python", "sympy"}),
            (["r[1] = f1 * 12345.6", "r[1] = cos(r[1])"], set()),
            (["r[1] = cos(f1)", "r[1] = exp(r[1])", "r[1] = r[1] / f1"], set()),
        ]:
            self.use_program(*program)
            for form in ("c", "python", "sympy", "text"):
                done = self.lineal("export", "model.json", "--to", form)
                self.assertEqual(
                    "magnifies rounding" in done.stderr, form in forms, (program, form)
                )
                self.assertEqual("magnifies" in done.stdout, form in forms - {"sympy"})

    def test_graphviz_shows_the_names_as_they_are(self):
        self.write_awkward_model([0.5, 7.25])
        graph = json.loads(self.execute(self.program("dot"), "-Tjson", stdin=self.export("dot")))
        shown = {
            step["text"] for node in graph["objects"] for step in node["_ldraw_"] if "text" in step
        }
        self.assertLessEqual({*UNIQUE, "y & \\z", "pow"}, shown)

    def test_latex_compiles(self):
        for targets in ([0.5, 7.25], ["a\\b", "50%", "Ω_1"]):
            self.write_awkward_model(targets)
            body = self.export("latex")
            self.assertIn(r"{\Delta\text{t (s)}}", body)
            self.write(
                "model.tex",
                r"\documentclass{article}\usepackage{amsmath}\begin{document}\["
                + body
                + r"\]\end{document}",
            )
            self.execute(
                self.program("latex"),
                "-interaction=nonstopmode",
                "-halt-on-error",
                "-no-shell-escape",
                "model.tex",
            )

    def test_named_parts_agree_with_predict(self):
        rows = self.write_awkward_model([0.5, 7.25])
        chain = ["r[1] = f10"] + ["r[2] = sin(r[1])", "r[1] = r[1] - r[2]", "r[1] = r[1] + f1"] * 7
        self.use_program(*chain)
        self.assertTrue(re.search(r'xreplace\({Symbol\("tt1"\)', self.export("sympy")))
        self.assert_close(
            self.by_sympy(UNIQUE, rows[:5]), self.predictions("model.json", "data.csv")[:5], 1e-3
        )

    def test_an_unknown_form_is_refused(self):
        self.write_awkward_model([0.5, 7.25])
        self.refused(2, "there are program, c,", "export", "model.json", "--to", "cobol")

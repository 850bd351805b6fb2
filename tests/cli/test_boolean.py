"""Truth tables, and lexicase selection."""

import itertools

from harness import SMALL, CommandTest

ROWS = list(itertools.product((0, 1), repeat=4))
PARITY = [1 - sum(row) % 2 for row in ROWS]


class BooleanTest(CommandTest):
    def parity(self, texts=(0, 1)):
        rows = [[texts[bit] for bit in (*row, y)] for row, y in zip(ROWS, PARITY, strict=True)]
        return self.table("t.csv", [*"abcd", "even"], rows)

    def test_a_truth_table_is_solved_with_no_flags(self):
        for texts in (("0", "1"), ("FALSE", "TRUE"), ("no", "yes")):
            result = self.json("run", self.parity(texts), "--model", "m.json")
            self.assertEqual((result["settings"]["loss"], result["train"]["loss"]), ("hamming", 0))
            self.assertIn(f"even is {texts[1]} where ", result["best"]["formula"])
            self.assertLess(result["best"]["length"], 12)
            self.assertEqual(self.predictions("m.json", "t.csv"), [texts[y] for y in PARITY])

    def test_flags_choose_it_for_any_table_of_truth_values(self):
        self.parity()
        for flags, loss in [
            (["--ops", "nand"], "hamming"),
            (["--loss", "hamming", "--task", "regress", "--holdout", 0.25], "hamming"),
            (["--readout", "off"], "error"),
            (["--ops", "add,xor"], "error"),
        ]:
            result = self.json("run", "t.csv", "--generations", 2, *flags)
            self.assertEqual(result["settings"]["loss"], loss)
        self.refused(2, "but not add", "run", "t.csv", "--loss", "hamming", "--ops", "add")
        self.refused(2, "for plain LGP", "run", "t.csv", "--loss", "hamming", "--readout", 3)
        self.refused(1, "needs truth values", "run", *SMALL, "--loss", "hamming")

    def test_eval_writes_truth_values(self):
        self.write("p.txt", "r[1] = xor(f1, f2)\nr[2] = xor(f3, f4)\nr[1] = xor(r[1], r[2])")
        result = self.json("eval", "p.txt", self.parity(), "--loss", "hamming", "--outputs", "o")
        self.assertEqual(result["losses"], [1])
        self.assertEqual(self.read("o").split()[1:], [str(1 - y) for y in PARITY])

    def test_a_lexicase_run_resumes_to_the_same_digest(self):
        job = ["run", *SMALL[:4], "--selection", "lexicase", "--down-sample", 30]
        whole = self.json(*job, "--generations", 6)
        self.lineal(*job, "--generations", 3, "--checkpoint", "c")
        self.assertEqual(
            self.json("run", "--resume", "c", "--generations", 6)["digest"], whole["digest"]
        )
        other = self.json(*job, "--generations", 6, "--epsilon", 0)
        self.assertNotEqual(other["digest"], whole["digest"])
        self.assertIn(
            "it is for --selection lexicase", self.lineal("run", *SMALL, "--epsilon", 1).stderr
        )

"""The Python export reads the dates and times that predict reads, and refuses the rest."""

import contextlib
import json
import random
import subprocess

from harness import LINEAL, CommandTest

DATES = [
    *["2024-03-05", "2024/3/5", "2024.03.05", "25/03/2024", "5.3.2024"],
    *["05-03-2024", "5/3/24", "05.03.69"],
    *["02Jan2024", "02JANUARY2024", "5-Mar-2024", "05-mar-68", "Jan2024"],
    *["2024-03", "03/2024", "20240305"],
    *["5 Mar 2024", "5  March  2024", "March 5, 2024", "Mar 5,2024", "Mar5 2024", "Mar 2024"],
    *["Tue, 05 Mar 2024", "Tuesday,March 5, 2024", "2024- 3- 5", "2023-02-29", "5 Sept 2024"],
]
CLOCKS = [
    *["9:30", "09:30:15", "23:59:60", "24:00", "24:01"],
    *["99:00", "100:00:01", "9:60", "01:02:03.25", "01:02:03,5"],
    *["09:30Z", "09:30+01", "09:30-0530", "09:30+01:75", "09:30+15:00"],
    *["30:00Z", "9:30pm"],
    *["12:30 AM", "1:00:00\u202fPM", "13:00 PM", "01:00:00 GMT", "01:00 UTC+02:00"],
]
DURATIONS = ["2 days", "1 Day, 1:00:00", "-1 days +23:00:00", "2 days 30:00:00"]
INSTANTS = [
    *(f"2024-03-05 {clock}" for clock in CLOCKS),
    *(f"{date}T{clock}" for date, clock in zip(DATES, CLOCKS, strict=False)),
    *["20240305T093000", "2024-03-05t09", "20240305T0930Z", "5 Mar 2024, 9:30"],
]


def mistyped(texts, count):
    draw = random.Random(1)
    for text in draw.choices(texts, k=count):
        place = draw.randrange(len(text))
        yield text[:place] + draw.choice(["", *"0139 :-,"]) + text[place + draw.randrange(2) :]


class ExportDatesTest(CommandTest):
    def by_predict(self, text):
        self.table("new.csv", ["x", "t"], [[1, text]])
        command = [LINEAL, "predict", "model.json", "new.csv", "--json"]
        done = subprocess.run(command, capture_output=True, cwd=self.folder, check=False)
        self.assertIn(done.returncode, (0, 1))
        return None if done.returncode else json.loads(done.stdout)["predictions"][0]

    def check(self, training, texts):
        """Returns what both make of each text, or None if both refuse it."""
        self.table("data.csv", ["t", "y"], [[t, i + 0.5] for i, t in enumerate(training)])
        self.lineal("run", "data.csv", "--generations", 0, "--model", "model.json")
        self.use_program("r[1] = f1")
        module, values = {}, {}
        exec(self.lineal("export", "model.json", "--to", "python").stdout, module)
        for text in [*texts, *mistyped(texts, 60)]:
            values[text] = None
            with contextlib.suppress(ValueError):
                values[text] = module["predict"]([[text]])[0]
            with self.subTest(text):
                self.assertEqual(values[text], self.by_predict(text))
        return values

    def test_dates(self):
        days = self.check(["01/01/2024", "13/01/2024", "20/03/2024"], DATES + INSTANTS)
        self.assertEqual((days["02Jan2024"], days["2024-03-05 24:00"]), (1, 65))
        self.assertIsNone(days["2024-03-05 99:00"])

    def test_times_and_durations(self):
        hours = self.check(["00:00", "08:00", "17:30"], CLOCKS + DURATIONS + DATES[:1])
        self.assertEqual((hours["99:00"], hours["1 Day, 1:00:00"]), (99, 25))

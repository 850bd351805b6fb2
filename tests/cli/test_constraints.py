"""--units, --increasing and --decreasing."""

import math
import random

from harness import CommandTest, uniform_rows

BRIEFLY = ["--generations", 12]


class UnitsTest(CommandTest):
    def pendulum(self):
        rows = uniform_rows(60, (0.2, 3), (1, 25))
        rows = [[*row, 2 * math.pi * math.sqrt(row[0] / row[1])] for row in rows]
        return self.table("pendulum.csv", ["length", "gravity", "period"], rows)

    def test_the_units_alone_give_a_product(self):
        flags = ["--units", "length=m,gravity=m/s^2,period=s"]
        result = self.json("run", self.pendulum(), *flags)
        self.assertEqual(result["generations"], 0)
        self.assertEqual(result["best"]["formula"], "period = 2*pi*sqrt(length/gravity)\n")

    def test_each_constant_gets_its_unit(self):
        rows = [[t, 3 * math.exp(-0.4 * t)] for (t,) in uniform_rows(60, (0, 9))]
        data = self.table("decay.csv", ["t", "u"], rows)
        constants = self.json("run", data, "--units", "t=s,u=V")["best"]["constants"]
        found = {round(abs(each["value"]), 6): each["unit"] for each in constants}
        self.assertEqual(found, {3: "V", 0.4: "1/s"})

    def test_metres_are_not_added_to_seconds(self):
        rows = [[a, b, math.sin(a + b)] for a, b in uniform_rows(100, (0, 3), (0, 3))]
        data = self.table("wave.csv", ["a", "b", "y"], rows)
        self.assertEqual(self.json("run", data)["best"]["formula"], "y = sin(a + b)\n")
        for member in self.json("run", data, "--units", "a=m,b=s,y=1", *BRIEFLY)["front"]:
            self.assertNotRegex(member["formula"], r"\((a [-+] b|b [-+] a)\)|(sin|cos|exp)\([ab]\)")

    def test_bad_units_are_named(self):
        self.refused(2, "no unit 'kgs'", "run", self.pendulum(), "--units", "length=kgs")
        self.refused(2, "no column 'lenght'", "run", self.pendulum(), "--units", "lenght=m")


class TrendTest(CommandTest):
    def wavy(self):
        rows = uniform_rows(200, (0, 6), (0, 6))
        rows = [[a, b, a + math.sin(3 * a) - b + math.cos(2 * b)] for a, b in rows]
        return self.table("wavy.csv", ["a", "b", "y"], rows)

    def wrong_pairs(self, *pick):
        """Of pairs of points whose second has more of a and less of b."""
        draw, rows = random.Random(1), []
        for a, b in uniform_rows(2000, (0.1, 5.7), (0.3, 5.9)):
            rows += [[a, b], [a + draw.uniform(0, 0.2), b - draw.uniform(0, 0.2)]]
        data = self.table("pairs.csv", ["a", "b"], rows)
        lines = self.lineal("predict", "model.json", data, *pick).stdout.split()
        values = [*map(float, lines[1:])]
        return sum(high < low - 1e-12 for low, high in zip(values[::2], values[1::2], strict=True))

    def test_every_member_keeps_the_trends_that_the_rows_break(self):
        self.lineal("run", self.wavy(), *BRIEFLY, "--model", "model.json")
        self.assertGreater(self.wrong_pairs(), 100)
        flags = ["--increasing", "a", "--decreasing", "b", "--model", "model.json"]
        result = self.json("run", self.wavy(), *BRIEFLY, *flags)
        self.assertGreater(result["train"]["score"], 0.8)
        for member in range(len(result["front"])):
            self.assertEqual(self.wrong_pairs("--pick", member + 1), 0)

    def test_contradictions_are_refused(self):
        self.refused(
            2, "--increasing too", "run", self.wavy(), "--increasing", "a", "--decreasing", "a"
        )
        self.refused(2, "the target", "run", self.wavy(), "--increasing", "y")

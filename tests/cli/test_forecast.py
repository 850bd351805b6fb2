"""--forecast, and the threads that auto wakes. Nothing here depends on how fast the machine is."""

import os

from harness import SMALL, CommandTest

PLAIN = [*SMALL, "--readout", "off"]


class ForecastTest(CommandTest):
    def test_a_forecast_plays_the_same_run_and_accounts_for_all_its_time(self):
        flags = ["--forecast", "2,16,256", "--time-limit", 8, "--report", "forecast.html"]
        result = self.json("profile", *PLAIN, *flags, **self.cpu_clock())
        self.assertEqual([each["threads"] for each in result["forecast"]], [2, 16, 256])
        basis = result["forecast_basis"]
        played = ["--generations", basis["generations"]]
        self.assertEqual(basis["digest"], self.json("run", *PLAIN, *played)["digest"])
        for each in result["forecast"]:
            self.assertLessEqual(each["low"], each["speedup"])
            self.assertLessEqual(each["speedup"], each["high"])
            self.assertLessEqual({"limiting_phase", "limiting_part", "memory_bytes"}, set(each))
            lost = sum(each["lost"].values())
            self.assertAlmostEqual(each["speedup"] / each["threads"] + lost, 1, delta=1e-6)
        self.assertIsNone(result["forecast"][-1]["measured"])
        if len(os.sched_getaffinity(0)) > 1 and not result["machine"]["cpu_quota"]:
            self.assertGreater(result["forecast"][0]["measured"]["speedup"], 0)
        self.assertIn(
            "A forecast is no measurement", " ".join(self.browse("forecast.html").text_of("p"))
        )

    def test_it_takes_another_machines_topology(self):
        flags = ["--time-limit", 2, "--topology", "pack:2 [numa] core:4 pu:1"]
        result = self.json("profile", *PLAIN, "--forecast", "2,8", *flags)
        self.assertEqual([each["measured"] for each in result["forecast"]], [None, None])
        self.refused(2, "more than the 8 CPUs", "profile", *PLAIN, "--forecast", 9, *flags)

    def test_tune_and_the_scaling_suite_forecast_too(self):
        tuned = self.json("tune", *PLAIN, "--forecast", "4,64", "--time-limit", 2)
        self.assertEqual([each["threads"] for each in tuned["forecast"]], [4, 64])
        self.assertIn(tuned["worth"]["forecast_threads"], (1, 4, 64))
        scaling = self.json("bench", "scaling", *PLAIN, "--forecast", 64, "--repeats", 2)
        self.assertEqual(scaling["forecast"][0]["threads"], 64)

    def test_bad_requests_are_named(self):
        self.refused(2, "--forecast: cannot use '0'", "profile", "--forecast", 0)
        self.refused(
            2, "'none.xml' is no file", "profile", "--forecast", 4, "--topology", "none.xml"
        )
        self.refused(2, "machine of a --forecast", "profile", "--topology", "core:4 pu:1")

    def test_auto_wakes_more_workers_only_for_a_larger_job(self):
        def threads(*flags):
            machine = {"HWLOC_SYNTHETIC": "core:16 pu:1"}
            flags = [*flags, "--readout", "off", "--generations", 1]
            return self.json("run", *flags, **machine)["settings"]["threads"]

        self.assertEqual(threads("--random", "20x2", "--population", 10), 1)
        self.assertEqual(threads("--random", "8192x5"), 16)

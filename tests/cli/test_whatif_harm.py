"""A program behaves in every run of `lineal whatif` as it does alone."""

import socket
import subprocess

from whatif_harness import WhatifTest, build, kinds, measured

FOUND = {
    "fiber": "untouched 1",
    "alternate_stack": "none at first 1 kept 1 handled 10 on it 1 kept 1 handled 10 on it 1",
    "generated": "ran",
    "signals": "received 2000, blocked 1 awaited 23 more -1",
    "uninterrupted": "failures 0",
    "cancellation": "its own setuid 0 cancelled",
    "loader_errors": "none at first 1 absent.so: cannot open shared object file: "
    "No such file or directory",
    "children": "statuses 768 statuses 768 statuses 768 untouched 1",
    "clocks": "faults 0",
}


class HarmTest(WhatifTest):
    def in_every_run(self, command, **options):
        """What it prints and its status, alone and then in each run."""
        script = f"echo $({command}; echo $?) >> found"
        (self.folder / "found").unlink(missing_ok=True)
        subprocess.run(["bash", "-c", script], cwd=self.folder, check=True)
        result = self.whatif("bash", "-c", script, **options)
        alone, *runs = self.lines_of("found")
        self.assertEqual(set(runs), {alone})
        return alone, result

    def test_stacks_signals_calls_cancellation_and_clocks_are_as_they_are_alone(self):
        for mode, found in FOUND.items():
            with self.subTest(mode):
                self.assertEqual(self.in_every_run(f"{build('harm')} {mode}")[0], f"{found} 0")

    @measured
    def test_it_holds_no_descriptor_and_needs_none(self):
        alone, result = self.in_every_run(f"{build('harm')} descriptors")
        self.assertRegex(alone, r"^limit \d+ open 6 0$")
        self.assertGreater(result["functions"]["in_c11_thread"]["cpu_share"], 0.5)

    def test_a_shell_may_take_any_descriptor(self):
        command = (
            "exec 100>file; for ((i = 0; i < 5000; i++)); do :; done; echo kept >&100; cat file"
        )
        self.assertEqual(self.in_every_run(command)[0], "kept 0")

    def test_a_program_that_sandboxes_itself_runs_once_and_is_refused(self):
        script = f"{build('harm')} sandbox >> found"
        self.refused(1, "with seccomp", "whatif", "--", "sh", "-c", script)
        self.assertEqual(self.read("found"), "alive")

    @measured
    def test_a_thread_from_a_constructor_is_sampled(self):
        library = build("harm", "-shared", "-fPIC", "-DLIBRARY", name="libearly.so")
        result = self.whatif(build("harm", "-Wl,--no-as-needed", library), "fiber")
        self.assertGreater(result["functions"]["in_early_thread"]["cpu_share"], 0.3)
        self.assertNotIn("Not sampled", kinds(result))

    @measured
    def test_a_build_with_a_sanitizer_runs(self):
        program = build("program", "-fsanitize=address")
        self.assert_three_to_one(self.whatif("setarch", "-R", program, "plain", seconds=1))

    def test_nothing_is_downloaded_and_the_program_keeps_its_variable(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            address = f"http://127.0.0.1:{server.getsockname()[1]}"
            script = f"echo $DEBUGINFOD_URLS; {build('program', '-s')} plain"
            places = {
                "DEBUGINFOD_URLS": address,
                "DEBUGINFOD_CACHE_PATH": "cache",
                "DEBUGINFOD_TIMEOUT": "1",
            }
            self.assertIn(address, self.whatif("sh", "-c", script, **places)["stderr"])
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)

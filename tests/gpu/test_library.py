"""libpixbench on a card. library.c has the tests."""

import subprocess
import unittest

from test_sampler import BIN, CARD, CARDS


@unittest.skipUnless(CARDS, "no GPU")
class Library(unittest.TestCase):
    def passes(self, name):
        command = [BIN / "library", name, CARD[1]]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))

    def test_a_plan_runs_on_any_buffers(self):
        self.passes("buffers")

    def test_threads_plan_and_run_at_once(self):
        self.passes("threads")

    def test_two_plans_run_on_two_streams_without_waiting(self):
        self.passes("streams")

    def test_two_plans_run_in_one_graph(self):
        self.passes("graph")

    def test_bad_arguments_get_a_status_and_a_message(self):
        self.passes("errors")

"""libpixbench on a card. library.c has the tests."""

import os
import subprocess
import unittest
from pathlib import Path

from test_sampler import BIN, CARD, CARDS


@unittest.skipUnless(CARDS, "no GPU")
class Library(unittest.TestCase):
    def passes(self, name, card=""):
        command, env = [BIN / "library", name, CARD[1]], {**os.environ, "PIX_CARD": card}
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=env)
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))

    def test_a_plan_runs_on_any_buffers(self):
        self.passes("buffers")

    def test_threads_plan_and_run_at_once(self):
        self.passes("threads")

    def test_two_plans_run_on_two_streams_without_waiting(self):
        self.passes("streams")

    def test_two_plans_run_in_one_graph(self):
        self.passes("graph")

    def trials_pass(self, name):
        for limits, trials in (("", "600"), ("7.5,64", "100")):
            command, env = [BIN / name, "0", trials, CARD[1]], {**os.environ, "PIX_CARD": limits}
            done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=env)
            self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_every_type_order_and_border_is_right_and_keeps_a_nan_to_its_windows(self):
        self.trials_pass("types")

    def test_every_resize_is_right_with_any_boxes_and_colours(self):
        self.trials_pass("resize")

    def test_bad_arguments_get_a_status_and_a_message(self):
        self.passes("errors")

    def test_a_convolution_takes_floats_of_any_size_and_keeps_a_nan_to_its_window(self):
        for card in ("", "8.6,100"):
            with self.subTest(card):
                self.passes("floats", card)

    def test_a_convolution_stays_on_the_tensor_cores_at_any_scale(self):
        self.passes("scales")

    def test_every_box_mask_runs_and_is_accurate_on_a_flat_image(self):
        for card in ("", "8.6,100", "6.0,64"):
            with self.subTest(card):
                self.passes("flat", card)

    def test_nan_is_not_clamped_or_counted_and_nothing_is_clamped_unasked(self):
        self.passes("nan")

    def test_runs_outlive_their_streams_and_their_plan(self):
        self.passes("short_streams")

    def test_runs_that_fill_the_card_end_after_their_streams_have_gone(self):
        self.passes("full_card")

    def test_graphs_outlive_their_plan_and_run_together(self):
        self.passes("lasting_graphs")

    def test_a_capture_may_allocate_the_buffers(self):
        self.passes("graph_memory")

    def test_a_new_radius_does_not_wait_for_the_card(self):
        self.passes("no_wait")

    def test_plans_work_after_the_device_is_reset(self):
        self.passes("reset")

    def test_scratch_memory_is_in_proportion_to_the_image(self):
        self.passes("scratch")

    def test_a_measured_choice_can_be_asked_for_again(self):
        self.passes("choices")

    def test_plans_measure_and_upload_in_a_green_context(self):
        flags = ["--op=gauss", "--variant=tuned", "--size=720p", "--radius=4", "--sms=16"]
        command = [Path(os.environ["PIXBENCH_BUILD"], "bin/pixbench"), *flags, *CARD]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        if "green context" in done.stderr:
            self.skipTest(done.stderr)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_choices_of_lesser_cards_are_right(self):
        for limits in ("7.5,64", "8.6,100", "7.0,64"):
            for op in ("blur", "gauss", "conv"):
                with self.subTest(limits=limits, op=op):
                    flags = ["--check", "--quick", "--variant", "tuned", "--op", op, *CARD]
                    done = subprocess.run(
                        [Path(os.environ["PIXBENCH_BUILD"], "bin/pixbench"), *flags],
                        env={**os.environ, "PIX_CARD": limits},
                        capture_output=True,
                        text=True,
                    )
                    self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                    self.assertRegex(done.stdout, r"(\d+) cases: \1 right")

"""Interrupts, kills, full disks and rival runs cost no finished row and no earlier result."""

import os
import resource
import signal
import time
import unittest

from cli_fixtures import BinaryCase, limited

SHORT = "--variant cpu --size 9x7 --radius 1,2,3,4,5,6,7,8 --channels 1"
# Some 60,000 cases: it is always stopped, never waited for.
ENDLESS = "--variant cpu --channels 1 --size {} --radius {}".format(
    ",".join(f"{width}x200" for width in range(200, 450)), ",".join(map(str, range(250)))
)


def hear_interrupts():
    """A shell's background job inherits SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    raise TimeoutError


class Faults(BinaryCase):
    def start_endless(self, name, written):
        process = self.start("blur", f"{ENDLESS} --csv {name}", preexec_fn=hear_interrupts)
        self.wait_for_rows(process, written)
        return process

    def assert_finished_rows(self, name):
        rows = self.rows(name)
        self.assertGreater(len(rows), 1)
        self.assertEqual({row["status"] for row in rows}, {"ok"})

    def test_a_signal_leaves_the_finished_rows(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with self.subTest(signal=number.name):
                process = self.start_endless(number.name, number.name)
                process.send_signal(number)
                _, err = self.finish(process, -number)
                self.assert_finished_rows(number.name)
                if number != signal.SIGKILL:
                    self.assertIn(f"interrupted after {len(self.rows(number.name))} of", err)

    def test_a_later_signal_ends_a_case_that_never_would(self):
        os.mkfifo(self.folder / "unread.pgm")
        flags = "--variant cpu --size 9x9 --csv out.csv --output unread.pgm"
        process = self.start("blur", flags, preexec_fn=hear_interrupts)
        wait_until(lambda: (self.folder / "out.csv").exists())
        time.sleep(0.5)  # until it waits for the pipe's reader
        wait_until(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None)
        self.assertNotIn("interrupted after", self.finish(process, -signal.SIGINT)[1])

    def test_a_killed_run_spares_the_earlier_one_and_blocks_no_later_one(self):
        self.succeed("blur", SHORT + " --csv out.csv")
        earlier = self.read("out.csv")
        process = self.start_endless("out.csv", "out.csv.partial")
        process.kill()
        self.finish(process, -signal.SIGKILL)
        self.assertEqual(self.read("out.csv"), earlier)
        self.succeed("blur", SHORT + " --radius 1 --csv out.csv")
        self.assertEqual(len(self.rows("out.csv")), 1)
        self.assert_finished_rows("out.csv.partial")

    def test_two_runs_do_not_share_a_file(self):
        process = self.start_endless("out.csv", "out.csv")
        self.assertIn("another run", self.complaint(2, "blur", SHORT + " --csv out.csv"))
        self.succeed("blur", SHORT + " --csv other.csv")
        process.terminate()
        self.finish(process, -signal.SIGTERM)
        self.assertEqual({row["height"] for row in self.rows("out.csv")}, {"200"})

    def test_an_unwritable_path_is_found_before_the_sweep(self):
        for path, cause in {"/dev/null/out.csv": "Not a directory", ".": "Is a directory"}.items():
            self.assertIn(cause, self.complaint(2, "blur", f"{ENDLESS} --csv {path}"))

    def test_missing_folders_are_made(self):
        self.succeed("blur", SHORT + " --radius 1 --csv new/folder/a.csv --output other//a.pgm")
        self.assertEqual(len(self.rows("new/folder/a.csv")), 1)
        self.assertTrue(self.read("other/a.pgm").startswith(b"P5"))

    def test_a_disk_that_is_full_is_found_before_the_sweep(self):
        full = limited(resource.RLIMIT_FSIZE, 0)
        for flags in (ENDLESS + " --csv out.csv", "--variant cpu --output out.pgm"):
            self.assertIn("cannot write out.", self.complaint(1, "blur", flags, preexec_fn=full))
        self.assertEqual(self.files(), [])

    def test_a_disk_that_fills_leaves_whole_rows(self):
        self.succeed("blur", SHORT + " --csv all.csv")
        room = limited(resource.RLIMIT_FSIZE, len(self.read("all.csv")) * 2 // 3)
        err = self.complaint(1, "blur", SHORT + " --csv out.csv", preexec_fn=room)
        self.assertIn("cannot write out.csv", err)
        self.assert_finished_rows("out.csv")

    def test_a_disk_that_fills_spares_the_old_image(self):
        self.write("out.pgm", b"old")
        room = limited(resource.RLIMIT_FSIZE, 1000)
        err = self.complaint(1, "blur", "--size 99x99 --output out.pgm", preexec_fn=room)
        self.assertIn("cannot write out.pgm", err)
        self.assertEqual((self.files(), self.read("out.pgm")), (["out.pgm"], b"old"))

    def test_lost_standard_output_is_a_failure(self):
        for flags in ("--list", SHORT, SHORT + " --csv -"):
            with self.subTest(flags=flags), open(self.folder / "log", "wb") as log:
                full = limited(resource.RLIMIT_FSIZE, 0)
                err = self.complaint(1, "blur", flags, stdout=log, preexec_fn=full)
                self.assertIn("cannot write standard output: File too large", err)

    def test_a_reader_that_leaves_costs_no_result(self):
        self.write("out.csv", b"earlier")
        reader, writer = os.pipe()
        os.close(reader)
        process = self.start("blur", SHORT + " --csv out.csv", stdout=writer)
        os.close(writer)
        process.communicate()
        self.assertEqual((self.files(), len(self.rows("out.csv"))), (["out.csv"], 8))

    def test_progress_shows_on_a_terminal_only(self):
        self.assertEqual(self.complaint(0, "blur", SHORT), "")
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.succeed("blur", SHORT, stderr=terminal)
        os.write(terminal, b".")
        self.assertIn(b"[1/8] blur cpu", os.read(screen, 4096))


if __name__ == "__main__":
    unittest.main()

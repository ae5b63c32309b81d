"""Which plan a call on an array runs, with stand-ins for the library and for a framework."""

import contextlib
import sys
import threading
import unittest
from types import SimpleNamespace
from unittest import mock

from cli_fixtures import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

# isort: split
from pixbench.arrays import frameworks, library, plans


class Plans(unittest.TestCase):
    def setUp(self):
        self.made, self.scratch, self.stream, self.ran = 0, 0, 0, []
        calls = SimpleNamespace(
            pix_plan_create=self.create,
            pix_plan_destroy=lambda _: None,
            pix_plan_scratch=lambda _: self.scratch,
            pix_run_dlpack=lambda handle, *_: self.ran.append(handle.value),
        )
        framework = frameworks.Framework(
            lambda _: 0, lambda _: self.stream, id, lambda *_: lambda x: x, str
        )
        for owner, name, stand_in in (
            (library, "load", lambda: calls),
            (frameworks, "of", lambda _: framework),
            (plans.driver, "on_device", contextlib.nullcontext),
            (plans, "tensor_in", lambda *_: 0),
        ):
            patch = mock.patch.object(owner, name, stand_in)
            patch.start()
            self.addCleanup(patch.stop)
        self.addCleanup(plans._plan.cache_clear)

    def create(self, handle, _description):
        self.made += 1
        handle._obj.value = self.made

    def call_on(self, *streams):
        for stream in streams:
            self.stream = stream
            plans.run(SimpleNamespace(shape=(4, 4), dtype="uint8"), None, (library.HISTEQ,))

    def test_a_plan_without_scratch_serves_every_stream(self):
        self.call_on(0, 70, 80)
        self.assertEqual((self.made, self.ran), (1, [1, 1, 1]))

    def test_with_scratch_there_is_one_plan_for_each_stream_and_no_more(self):
        self.scratch = 3072
        self.call_on(70, 70, 0, 70, 0, 80)
        self.assertEqual((self.made, self.ran), (3, [1, 1, 2, 1, 2, 3]))

    def test_two_threads_share_a_stream_unless_it_is_the_per_thread_one(self):
        self.scratch = 3072
        streams = (70, plans.PER_THREAD_STREAM, plans.PER_THREAD_STREAM)
        for _ in range(2):
            thread = threading.Thread(target=self.call_on, args=streams)
            thread.start()
            thread.join()
        self.assertEqual(self.ran, [1, 2, 2, 1, 3, 3])

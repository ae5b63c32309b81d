"""A scratch tree with the project's real Makefile and scripts, among mock programs."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOCK = [sys.executable, "-IS", str(ROOT / "tests/support/suite_mock.py")]
BINARIES = ("pixbench", "pixbench-blur", "pixbench-gray", "pixbench-device")
TWO_CARDS = "NVIDIA H100 80GB HBM3,Tesla T4"
# Each of these would do something in make, a shell or a format string.
HOSTILE = "=a b'c\"d`touch ran`$(shell touch ran)$x;%s#*<\\é"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class ScratchTree(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name).resolve()
        self.tree, self.mock = self.scratch / "a tree", self.scratch / "mock"
        for folder in ("mk", "scripts"):
            shutil.copytree(ROOT / folder, self.tree / folder)
        shutil.copy(ROOT / "Makefile", self.tree)
        for tool in ("plot", "compare", "profile"):
            call = f"os.execv(sys.executable, {[*MOCK, tool]!r} + sys.argv[1:])"
            write(self.tree / "scripts" / tool, f"#!/usr/bin/env python3\nimport os, sys\n{call}\n")
        self.add_program("python3", [sys.executable, "-S"])  # without the Python peers
        self.environment = {
            "PATH": f"{self.mock / 'bin'}:{os.environ['PATH']}",
            "HOME": str(self.scratch),
            "MOCK": str(self.mock),
            "MOCK_CARDS": TWO_CARDS,
        }

    def add_program(self, name, command=None):
        path = self.mock / "bin" / name
        write(path, f'#!/bin/sh\nexec {shlex.join(command or [*MOCK, name])} "$@"\n')
        path.chmod(0o755)

    def start(self, command, cwd=None, **environment):
        """In a process group of its own, as at a terminal."""
        write(self.mock / "calls", "")
        return subprocess.Popen(
            command,
            cwd=cwd or self.tree,
            env={**self.environment, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def start_hanging(self, command):
        """Returns once pixbench-gray, the second binary, has written a row and hangs."""
        process = self.start(command, MOCK_FAULT="gray:hang", MOCK_RUN="hung")
        self.addCleanup(self.stop, process)
        self.assertIn("hanging\n", iter(process.stdout.readline, ""))
        return process

    def stop(self, process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        with process:
            pass

    def finish(self, command, status=0, **settings):
        with self.start(command, **settings) as process:
            output = process.stdout.read()
        self.assertEqual(process.returncode, status, output)
        self.assertNotIn("Traceback", output)
        return output

    def records(self):
        """The mock programs that the latest command started."""
        return [json.loads(line) for line in (self.mock / "calls").read_text().splitlines()]

    def calls(self, name, having=""):
        return [
            record["words"]
            for record in self.records()
            if record["name"].startswith(name)
            and any(word.startswith(having) for word in record["words"])
        ]

    def names_in(self, folder):
        return sorted(path.name for path in (self.tree / folder).glob("*"))

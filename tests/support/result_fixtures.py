"""Made-up result rows, shaped like the default sweep, for the tests of the tools that read them."""

import csv
import math
import os
import random
import subprocess
import sys
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))

SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "4k": (3840, 2160), "8k": (7680, 4320)}
ROLES = {"cpu": "cpu", "tuned": "tuned", "mine": "user"}
ROLES.update(dict.fromkeys(("npp", "cub", "thrust", "cudnn"), "peer"))


def row(variant="tuned", us=100.0, size="8k", **columns):
    """A steady, right, cold blur row, unless `columns` say otherwise."""
    width, height = SIZES.get(size, size)
    role = ROLES.get(variant, "ladder")
    us = None if columns.get("status", "ok") != "ok" else us
    times = {"median_us": us, "p25_us": us * 0.998, "p75_us": us * 1.002} if us else {}
    return {
        "op": "blur",
        "variant": variant,
        "block": "16x16" if role == "ladder" else "auto",
        "radius": 1,
        "width": width,
        "height": height,
        "channels": 1,
        "input": "noise",
        "mask": "",
        "cache": "warm" if role == "cpu" else "cold",
        "role": role,
        "device": "CPU: Test Processor" if role == "cpu" else "Test Card",
        "status": "ok",
        "median_us": "",
        **times,
        "ci_pct": 0.1,
        "samples": 50,
        "floor_us": "" if role == "cpu" else 20.0,
        "floor_kind": "memory",
        "bytes": 2 * width * height,
        "format": 1,
        "commit": "abc1234",
        "l2_bytes": 52428800,
        **({"command": "pixbench --energy"} if "joules" in columns else {}),
        **columns,
    }


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    names = list(dict.fromkeys(name for each in rows for name in each))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, names)
        writer.writeheader()
        for each in rows:
            writer.writerow({k: f"{v:.6g}" if type(v) is float else v for k, v in each.items()})
    return path


def _window(r):
    return (2 * r + 1) ** 2


# For each operation: radii, {channels: bytes a pixel}, and each variant's time at 8k for 1 channel.
FILTER = {
    "naive": lambda r: 170 + 10.3 * _window(r),
    "shared": lambda r: 210 + 4.2 * _window(r),
    "constant": lambda r: 205 + 4.1 * _window(r),
    "separable": lambda r: 240 + 45 * r,
    "tuned": lambda r: 23 + 0.5 * r,
    "npp": lambda r: 30 * r + 9 if r < 3 else 1430 + 31 * r,
}
BLUR = {**FILTER, "shuffle": lambda r: 150 + 60 * r, "cluster": lambda r: 330 + 4.9 * _window(r)}
GAUSS = {**FILTER, "linear": lambda r: 190 + 30 * r, "downsample": lambda r: 60 + 60 / r}
CONV = {
    "naive": lambda r: 40 + 9.8 * _window(r),
    "shared": lambda r: 100 + 10.5 * _window(r),
    "restrict": lambda r: 100 + 9.5 * _window(r),
    "constant": lambda r: 90 + 7.9 * _window(r),
    "tuned": lambda r: max(92, 1.4 * _window(r)),
    "npp": lambda r: 85 + 5.4 * _window(r),
    "cudnn": lambda r: 50 + 6.2 * _window(r),
}
RADIAL = {"naive": lambda r: 190 * r, "linear": lambda r: 90 * r, "tuned": lambda r: 20 + 45 * r}
OPS = {
    "blur": ((1, 2, 4, 8, 16, 32), {1: 2, 3: 6, 4: 8}, BLUR),
    "conv": ((1, 2, 3, 4, 7), {3: 24}, CONV),
    "gauss": ((1, 2, 4, 8, 16, 32), {1: 2, 3: 6, 4: 8}, GAUSS),
    "radial": ((2, 8, 32), {1: 2, 3: 6, 4: 8}, RADIAL),
    "gray": ((0,), {3: 4}, {"naive": 36, "shared": 41, "constant": 40, "tuned": 15, "npp": 19}),
    "rgb2hsv": ((0,), {3: 15}, {"naive": 80, "tuned": 57}),
    "hsv2rgb": ((0,), {3: 15}, {"naive": 85, "tuned": 58}),
    "histogram": ((0,), {1: 1, 3: 4}, {"naive": 4080, "shared": 70, "tuned": 17, "cub": 22}),
    "cdf": ((0,), {1: 0.001}, {"shared": 30, "shuffle": 15, "cub": 50}),
    "equalize": ((0,), {3: 8}, {"naive": 45, "shared": 42, "thrust": 36}),
    "histeq": ((0,), {1: 3, 3: 9}, {"staged": 282, "tuned": 35}),
}
EXTRA_RADII = {"blur": (3, 5, 11, 27, 127), "conv": (6,)}


def _cases(op, variant):
    radii, channels, _ = OPS[op]
    fast = ROLES.get(variant) in ("tuned", "peer")
    sizes = ["1080p"] if op == "cdf" else [*SIZES, *[(7679, 4319)] * fast]
    for size in sizes[:2] if variant == "cpu" else sizes:
        for radius in radii + EXTRA_RADII.get(op, ()) * (fast and size == "8k"):
            for count in channels:
                if fast or count == min(channels) or not radius or size == "1080p":
                    for name in ("noise", "flat", "smooth") if op == "histogram" else ("noise",):
                        yield size, radius, count, name


def _operation(op, memory):
    _, channels, models = OPS[op]
    for variant, model in {"cpu": lambda r: 30000, **models}.items():
        blocked = variant not in ROLES and op not in ("histogram", "cdf")
        for size, radius, count, name in _cases(op, variant):
            pixels = math.prod(SIZES.get(size, size))
            flops = 6 * _window(radius) * pixels if op == "conv" else 0
            moving = 2.5 + channels[count] * pixels / 3.15e6 / memory
            floor = max(moving, flops / 66e6)
            us = (model(radius) if callable(model) else model) * count * pixels / 33177600
            us *= 6 if (variant, name) == ("naive", "flat") else 1
            us = max(2.5 + us / (memory if variant == "tuned" else 1), 1.02 * floor)
            columns = {"op": op, "radius": radius, "channels": count, "input": name}
            columns.update({"bytes": int(channels[count] * pixels), "flops": flops or ""})
            if variant != "cpu":
                columns.update(
                    {"floor_us": floor, "floor_kind": "fma" if floor > moving else "memory"}
                )
            if variant == "downsample":
                columns["psnr_db"] = 30.0 + 3 * math.log2(radius)
            if variant == "npp" and radius:
                columns["differs"] = "repeats the edge pixel"
            for block, factor in (("16x16", 1), ("32x32", 1.15)) if blocked else (("auto", 1),):
                explained = {"registers": 32, "occupancy": 1.0} if blocked else {}
                yield row(variant, us * factor, size, block=block, **columns, **explained)


def _ceilings(memory):
    def probe(op, variant, us, count=0, **columns):
        return row(variant, us, (count, 1), op=op, role="probe", radius=0, bytes=count, **columns)

    for count in (1 << power for power in range(16, 30, 2)):
        for op, rate in (("copy", 3.05e6), ("read", 3.15e6), ("write", 3.2e6)):
            yield probe(op, "wide", 3 + count / rate / memory, count)
            yield probe(op, "narrow", 3 + 1.3 * count / rate / memory, count)
        for op in ("upload", "download"):
            yield probe(op, "pinned", 8 + count / 52e3, count)
            yield probe(op, "pageable", 20 + count / 12e3, count)
    yield probe("fma", "chains", 1000.0, flops=66_000_000_000)
    yield probe("launch", "empty", 3.0)


def sweep(memory=1.0, ops=tuple(OPS)):
    """A whole run on a card whose memory is `memory` times as fast."""
    return [each for op in ops for each in _operation(op, memory)] + list(_ceilings(memory))


SHAPES = [
    (width, height)
    for width in (8, 16, 32, 64, 128, 256, 512, 1024)
    for height in (1, 2, 4, 8, 16, 32)
    if 32 <= width * height <= 1024
]


def shapes(variant, us, size="4k", radius=4, **columns):
    """A map of block shapes, in which 32x8 is the best and takes `us`."""
    for width, height in SHAPES:
        warps = width * height // 32
        blocks = min(32, 64 // warps)
        halo = (width + 2 * radius) * (height + 2 * radius) / (width * height) - 1
        away = abs(math.log2(width / 32)) + abs(math.log2(height / 8))
        yield row(
            variant,
            us * (1 + 0.03 * away**2),
            size,
            block=f"{width}x{height}",
            radius=radius,
            blocks_per_sm=blocks,
            warps_per_sm=blocks * warps,
            occupancy=blocks * warps / 64,
            occupancy_limit={1: "blocks", 2: "warps+blocks"}.get(warps, "warps"),
            halo_overhead="" if variant == "naive" else halo,
            **columns,
        )


def frame(variant, us, size="4k", **columns):
    """A row of pixbench-frames."""
    kind = "memory" if variant == "resident" else "upload"
    usual = {"op": "frames", "role": "frames", "block": "auto", "chain": "gauss,gray"}
    usual.update(radius=4, channels=3, floor_kind=kind, floor_us=0.9 * us, frames_per_s=1e6 / us)
    usual.update(latency_us=2 * us, latency_p99_us=2.5 * us)
    return row(variant, us, size, **{**usual, **columns})


def streams(link=1.0, memory=1.0):
    """frames.csv of a card whose link and memory are so many times as fast."""
    for size, scale in (("1080p", 0.25), ("4k", 1), ("8k", 4)):
        times = {"pageable": 3400, "pinned": 670, "overlapped": 520, "graph": 500}
        times = {name: scale * us / link for name, us in times.items()}
        times["resident"] = 4 + scale * 36 / memory
        for variant, us in times.items():
            resident = variant == "resident"
            columns = {"floor_us": 0.85 * us if resident else scale * 480 / link}
            if size == "4k":
                watts = 600.0 if resident else 150.0
                columns.update(watts=watts, joules=watts * us / 1e6)
            yield frame(variant, us, size, **columns)


def span(op="blur", step=1.0, **columns):
    """Rows of --range. From r=32 to 33, tuned's time grows `step` times more than elsewhere."""
    for radius in (1, 2, 4, 8, 9, 16, 32, 33, 64, 127):
        tuned = (100 + radius) * (step if radius > 32 else 1)
        for variant, us in (("tuned", tuned), ("npp", 200.0 + 50 * radius)):
            yield row(variant, us, op=op, radius=radius, sweep="range", format=2, **columns)


def tensor_ceiling(tflops=600.0):
    return row("mma", 1000.0, (0, 1), op="tensor", role="probe", radius=0, flops=int(tflops * 1e9))


def probes(sms=1.0, memory=1.0):
    """The ceilings of a card whose SMs and memory are so many times as fast, with a 3 µs launch."""

    def probe(op, variant, us, size=1, **columns):
        return row(variant, us, (size, 1), op=op, role="probe", radius=0, block="auto", **columns)

    yield probe("launch", "empty", 3.0)
    for size in (3 * 10**6, 3 * 10**9):
        yield probe("copy", "wide", size / 3e6 / memory, size, bytes=size)
    for op, variant, billions in (
        ("fma", "chains", 60000 * sms),
        ("issue", "adds", 1000 * sms),
        ("atomic", "global", 4),
        ("atomic", "shared", 900 * sms),
    ):
        yield probe(op, variant, 1000.0, flops=int(billions * 1e6))
    for size, rate, ns in ((2**14, 9000, 20), (2**23, 6000, 140), (2**28, 3000 * memory, 330)):
        yield probe("l2", "wide", 1000.0, size, bytes=int(rate * 1e6))
        yield probe("latency", "global", 1000.0, size, latency_ns=ns)


def again(rows, seed, slowdown=1.0):
    """The rows as a second run on the same card would give them."""
    rng = random.Random(seed)
    for each in rows:
        drift = rng.gauss(0, 0.04 if each["role"] == "cpu" else 0.004)
        us = each["median_us"] * slowdown * (1 + drift) + rng.gauss(0, 0.12)
        yield {**each, "median_us": us, "p25_us": us * 0.998, "p75_us": us * 1.002}


def records(path):
    """A file's rows as the csv module reads them."""
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Parsed(HTMLParser):
    """A page's tags, its text, and the cells of each line of its tables."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.lines, self._cell = [], "", [], 0
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self._cell = len(self.text)
        if tag == "tr":
            self.lines.append([])

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.lines[-1].append(self.text[self._cell :])

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


class ToolTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def tool(self, name, *args, status=0, **environment):
        """Runs scripts/NAME in the scratch folder, and checks its exit status."""
        done = subprocess.run(
            [sys.executable, ROOT / "scripts" / name, *args],
            cwd=self.folder,
            env={**os.environ, **environment},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        self.assertNotIn("Traceback", done.stderr)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

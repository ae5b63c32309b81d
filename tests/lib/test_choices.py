"""What plans choose on cards that are not here, for every operation, radius and channel count."""

import collections
import functools
import subprocess
import unittest
from typing import NamedTuple

from cli_fixtures import BIN

PROGRAM = BIN.parent / "tests" / "choices"
# Capability, KB of shared memory, the code that it runs, multiprocessors, and threads on one.
CARDS = {
    "Tesla T4": ("7.5", 64, "75", 40, 1024),
    "NVIDIA GeForce GTX 1660": ("7.5", 64, "75", 22, 1024),
    "NVIDIA GeForce RTX 3090": ("8.6", 100, "86", 82, 1536),
    "NVIDIA GeForce RTX 4090": ("8.9", 100, "89", 128, 1536),
    "NVIDIA A100-SXM4-80GB": ("8.0", 164, "80", 108, 2048),
    "NVIDIA GeForce RTX 5090": ("12.0", 100, "120", 170, 1536),
    "NVIDIA H100 80GB HBM3": ("9.0", 228, "90a", 132, 2048),
    "NVIDIA GeForce RTX 2080 Ti": ("7.5", 64, "75", 68, 1024),
    "NVIDIA B300": ("10.3", 228, "103", 148, 2048),
}
T4, GTX, RTX_3090, RTX_4090, A100, RTX_5090, H100, RTX_2080, B300 = CARDS
# The most KB that one block may have, from the CUDA programming guide. The card keeps the rest of
# a multiprocessor's for each block.
BLOCK_KB = {"7.5": 64, "8.0": 163, "8.6": 99, "8.9": 99, "9.0": 227, "10.3": 227, "12.0": 99}
FILTERS = {"blur": 1000, "gauss": 1000, "conv": 31, "radial": 100}  # with their largest radii
TYPES = ("uint8", "uint16", "float16", "bfloat16", "float32")  # gauss, with a sigma for each image
FILTERS.update(dict.fromkeys(TYPES, 1000))


class Choice(NamedTuple):
    algorithm: str
    threads: int  # these two of one block
    shared_bytes: int
    most_threads: int  # that its registers allow on a multiprocessor
    last_radius: int  # from pix_last_radius
    remark: str


def ask(card, code=None, limits=None):
    capability, shared, own_code, *rest = CARDS[card]
    words = [card, limits or f"{capability},{shared}", code or own_code, *map(str, rest)]
    return subprocess.run([PROGRAM, *words], capture_output=True, text=True, check=False)


@functools.lru_cache(None)
def all_choices(card, code=None):
    """By operation, channels, radius, and whether the rows are unaligned."""
    found = {}
    for line in ask(card, code).stdout.splitlines():
        op, channels, radius, rows, algorithm, *sizes, remark = line.split("\t")
        case = op, int(channels), int(radius), rows == "unaligned"
        found.setdefault(case, []).append(Choice(algorithm, *map(int, sizes), remark))
    return found


@functools.lru_cache(None)
def choices(card, code=None):
    return {case: each[0] for case, each in all_choices(card, code).items()}


def misfits(offered, card):
    """The choices that `card` cannot launch, or that leave it under eight warps for want of memory.
    Of the library's own arithmetic this uses nothing."""
    capability, shared_kb, _, _, threads = CARDS[card]
    reserved = (shared_kb - BLOCK_KB[capability]) * 1024

    def fits(choice):
        by_memory = shared_kb * 1024 // max(choice.shared_bytes + reserved, 1)
        blocks = min(by_memory, min(threads, choice.most_threads) // choice.threads)
        wanted = min(8 * 32, max(choice.most_threads // choice.threads, 1) * choice.threads)
        return choice.threads <= 1024 and blocks * choice.threads >= wanted

    return [(case, each) for case, all_ in offered.items() for each in all_ if not fits(each)]


@unittest.skipUnless(PROGRAM.exists(), "it needs nvcc")
class Choices(unittest.TestCase):
    def test_every_case_fits_and_leaves_eight_warps(self):
        cases = {
            (op, channels, radius, unaligned)
            for op, largest in FILTERS.items()
            for channels in (1, 3, 4)
            for radius in range(largest + 1)
            for unaligned in (False, True)
        }
        self.assertEqual(len({op for op, *_ in all_choices(H100) if "resize" in op}), 15)
        for card in CARDS:
            self.assertEqual(cases - set(all_choices(card)), set(), card)
            self.assertEqual(set(all_choices(card)), set(all_choices(H100)), card)
            self.assertEqual(misfits(all_choices(card), card), [], card)

    def test_what_a_larger_card_chooses_would_not_fit(self):
        for larger, smaller in ((A100, T4), (A100, RTX_3090), (H100, RTX_5090)):
            self.assertNotEqual(misfits(all_choices(larger), smaller), [], (larger, smaller))

    def test_tensor_cores_filter_or_the_plan_says_why_not(self):
        for card in CARDS:
            for (op, _, radius, _), choice in choices(card).items():
                if op == "gauss" or (op == "blur" and 4 < radius <= 32 and card != B300):
                    self.assertTrue("products" in choice.algorithm or choice.remark, (card, choice))
            usual = choices(card)["blur", 3, 4, False]
            self.assertEqual("products" in usual.algorithm, card not in (GTX, B300), card)

    def test_other_types_take_the_engine_where_the_card_has_tf32(self):
        for card in CARDS:
            for (op, _, radius, _), choice in choices(card).items():
                if op in TYPES:
                    engine = radius <= 32 and card not in (T4, GTX, RTX_2080)
                    is_tight = op == "float32" and CARDS[card][1] == 100
                    if not (is_tight and "more shared memory" in choice.remark):
                        self.assertEqual("any type" in choice.algorithm, engine, (card, op, choice))

    def test_a_card_without_tensor_cores_gets_none(self):
        algorithms = " ".join({choice.algorithm for choice in choices(GTX).values()})
        self.assertNotRegex(algorithms, "mma|banded")
        self.assertIn("no tensor cores", choices(GTX)["gauss", 3, 4, False].remark)

    def test_only_hopper_gets_wgmma_and_only_in_its_own_code(self):
        for card, code in [*((card, None) for card in CARDS), (H100, "90")]:
            algorithms = " ".join({choice.algorithm for choice in choices(card, code).values()})
            self.assertEqual("wgmma" in algorithms, (card, code) == (H100, None), card)

    def test_convolution_takes_tensor_cores_where_they_outrun_fp32(self):
        for card in (A100, H100):
            for (op, _, radius, _), choice in choices(card).items():
                if op == "conv" and radius >= 5:
                    self.assertTrue("FP16" in choice.algorithm or choice.remark, (card, choice))
            self.assertIn("FP16", choices(card)["conv", 3, 7, False].algorithm)
        for card in (RTX_2080, RTX_3090, RTX_4090, RTX_5090):
            self.assertIn("FP32", choices(card)["conv", 3, 7, False].algorithm)
            first, *others = all_choices(card)["conv", 3, 4, False]
            self.assertIn("FP32", first.algorithm)
            self.assertIn("FP16", " ".join(other.algorithm for other in others), card)
        self.assertIn("shared memory", choices(T4)["conv", 3, 31, False].remark)

    def test_measuring_can_do_without_int8_and_a_b300_does_from_the_start(self):
        in_int8 = "banded products by"
        for card in CARDS:
            for case, each in all_choices(card).items():
                if not case[-1]:
                    self.assertFalse(all(in_int8 in c.algorithm for c in each), (card, case))
        self.assertNotIn(in_int8, " ".join(c.algorithm for c in choices(B300).values()))

    def test_code_for_an_older_card_is_named_as_the_cause(self):
        self.assertIn("built for an older card", choices(A100, "61")["blur", 3, 4, False].remark)
        for card, code in ((A100, "75"), (RTX_4090, "75"), (H100, "80")):
            self.assertIn("built for an older", choices(card, code)["blur", 3, 4, False].remark)
        for card, code in ((T4, None), (RTX_4090, "80"), (RTX_5090, "80"), (H100, None)):
            self.assertEqual(choices(card, code)["blur", 3, 4, False].remark, "")

    def test_every_mask_has_a_kernel_on_pascal(self):
        lines = [line.split("\t") for line in ask(T4, "60", "6.0,64").stdout.splitlines()]
        fitting = {
            (c, r)
            for op, c, r, _, _, _, shared, *_ in lines
            if op == "conv" and int(shared) <= 48 * 1024
        }
        self.assertEqual(len(fitting), 3 * 32)

    def test_the_library_says_where_its_kernels_change(self):
        """Judged by the kernels' names, at every radius and on cards that it does not list."""
        kernels, lasts = collections.defaultdict(set), {}
        for card in CARDS:
            for (op, channels, radius, _), each in all_choices(card).items():
                kernels[op, channels, radius] |= {c.algorithm.partition(";")[0] for c in each}
                lasts[op, channels, radius] = each[0].last_radius
        for (op, channels, radius), last in lasts.items():
            self.assertLessEqual(last, FILTERS.get(op, 0))
            self.assertEqual(kernels[op, channels, radius], kernels[op, channels, last])
        self.assertEqual([lasts["blur", 1, r] for r in (1, 5, 64, 512)], [4, 8, 511, 1000])

    def test_bad_limits_are_refused(self):
        for limits in ("8.6", "86,100", "8.6,100KB", "8.6,48", "5.2,96"):
            self.assertIn("such as 8.6,100", ask(H100, limits=limits).stderr)

"""Reading result files, and printing figures and tables."""

import contextlib
import csv
import io
import random
import unittest

from result_fixtures import ToolTest, frame, row, write

# isort: split
from pixbench import results, sheet, text
from pixbench.tool import InputError

ROWS = [row("naive", 1234.5), row("tuned", 21.25, input="'=sum.png"), row("npp", status="wrong")]


def summary(run):
    return [(each.case, each.status, each.number("median_us"), each.floor) for each in run.rows]


class Reading(ToolTest):
    def setUp(self):
        super().setUp()
        self.path = write(self.folder / "run" / "blur.csv", ROWS)
        self.clean = self.path.read_bytes().decode()

    def read(self, content=None):
        if content is not None:
            self.path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with contextlib.redirect_stderr(io.StringIO()) as self.warnings:
            return results.read_run(self.path.parent)

    def refused(self, content, cause):
        with self.assertRaisesRegex(InputError, cause):
            self.read(content)

    def test_values(self):
        naive, tuned, npp = self.read().rows
        self.assertEqual(
            (naive.us, naive.case.name, naive.problem.size), (1234.5, "naive 16x16", "8k")
        )
        self.assertEqual((tuned.share, tuned.problem.input), (20 / 21.25, "=sum.png"))
        self.assertEqual((npp.timed, npp.failed, npp.share), (False, True, None))

    def test_frames_are_the_same_case_with_and_without_the_columns_of_their_format(self):
        old = write(self.folder / "old.csv", [frame("graph", 500.0)])
        new = write(self.folder / "new.csv", [frame("graph", 500.0, type="u8", order="hwc")])
        self.assertEqual(*(results.read_file(path)[0].case for path in (old, new)))

    def test_a_spreadsheet_copy_reads_like_the_original(self):
        expected, rng = summary(self.read()), random.Random(1)
        table = list(csv.reader(io.StringIO(self.clean)))
        for _ in range(40):
            delimiter, comma = rng.choice(",;\t"), rng.random() < 0.5
            order = rng.sample(range(len(table[0])), len(table[0]))
            out = io.StringIO()
            out.write(rng.choice(("", "\ufeff")))
            writer = csv.writer(out, delimiter=delimiter, lineterminator=rng.choice(("\n", "\r\n")))
            for line in table:
                cells = [c.replace(".", ",") if comma and c[:1].isdigit() else c for c in line]
                writer.writerow([cells[index] for index in order])
                writer.writerows([[""] * len(order)] * rng.randrange(2))
            self.assertEqual(summary(self.read(out.getvalue())), expected, out.getvalue())

    def test_a_word_for_an_empty_cell_is_an_empty_cell(self):
        expected = [(each.case, each.record) for each in self.read().rows]
        header, *table = csv.reader(io.StringIO(self.clean))
        self.assertIn("", table[0])
        for word in ("NA", "<NA>", "#N/A", "NaN"):
            lines = [header, *([cell or word for cell in line] for line in table)]
            lines.append([word] * len(header))
            rows = self.read("".join(",".join(line) + "\n" for line in lines)).rows
            self.assertEqual([(each.case, each.record) for each in rows], expected)

    def test_a_variant_may_be_named_na(self):
        self.assertEqual(self.read(self.clean.replace("naive", "NA")).rows[0].variant, "na")

    def test_files_joined_end_to_end(self):
        expected = summary(self.read())
        self.assertEqual(summary(self.read(self.clean + self.clean)), expected)

    def test_a_sorted_file_keeps_the_rows_above_its_header(self):
        expected = sorted(summary(self.read()))
        lines = sorted(self.clean.splitlines(keepends=True))
        self.assertTrue(lines[-1].startswith("op,"))
        self.assertEqual(sorted(summary(self.read("".join(["My run,today\n", *lines])))), expected)

    def test_an_open_quote_does_not_swallow_rows(self):
        self.refused(self.clean.replace("abc1234", '"abc1234', 1), "quote that is not closed")

    def test_the_rows_of_a_failed_run_are_mentioned(self):
        write(self.path.with_name("blur.csv.partial"), ROWS)
        self.assertEqual(len(self.read().rows), 3)
        self.assertIn("blur.csv.partial holds the rows", self.warnings.getvalue())

    def test_a_row_cut_short_is_left_out(self):
        run = self.read(self.clean[:-40])
        self.assertEqual([each.variant for each in run.rows], ["naive", "tuned"])
        self.assertIn("line 4: left out", self.warnings.getvalue())

    def test_the_later_of_two_rows_counts(self):
        write(self.path, [row(us=30.0), row(us=40.0)])
        self.assertEqual([each.us for each in self.read().rows], [40])
        self.assertIn("1 row(s) left out", self.warnings.getvalue())

    def test_other_tables_and_lock_files_are_passed_over(self):
        (self.path.parent / "notes.csv").write_text("a,b\n1,2\n")
        (self.path.parent / "~$blur.csv").write_bytes(b"\0\1")
        self.assertEqual(len(self.read().rows), 3)
        self.assertIn("notes.csv is not a result file", self.warnings.getvalue())

    def test_refusals_name_the_cause(self):
        self.refused(self.clean.replace("1234.5", "nan"), "line 2: median_us is 'nan'")
        self.refused(self.clean.replace("1234.5", "-3"), "line 2: median_us is '-3'")
        self.refused(self.clean.replace("1234.5", '"1234,5"'), "mixes decimal points")
        self.refused(self.clean.replace("wrong", "great"), "line 4: status is 'great'")
        self.refused(self.clean.replace("median_us", "time"), "no column median_us")
        self.refused(self.clean.replace("Test Card", "Other", 1), r"mixes cards \(Other, Test")
        self.refused(self.clean.encode("utf-16"), "not UTF-8")
        self.refused(self.clean.splitlines()[0], "holds no result rows")
        self.refused(write(self.path, [row(format=4)]).read_text(), "needs a later release")

    def test_the_parameters_of_a_users_operation_identify_its_cases(self):
        usual = {"op": "sobel", "format": 3, "params": "Gain mode", "batch": 1, "layout": "pitched"}
        rows = [row("mine", 12.5, radius=0, gain=g, mode="L1", **usual) for g in ("0.50", "'-2")]
        clean = write(self.path, rows).read_text()
        for content in (clean, clean.replace(",", ";").replace(".", ",")):
            chosen = [each.problem.chosen for each in self.read(content).rows]
            self.assertEqual(chosen, [{"gain": g, "mode": "l1"} for g in ("0.5", "-2")])
        self.refused(clean.replace(",gain,", ",other,"), "no column gain")

    def test_the_usual_value_of_a_built_in_parameter_is_no_choice(self):
        rows = [row(op="resize", params="filter", filter=name) for name in ("linear", "area")]
        write(self.path, rows)
        self.assertEqual([each.problem.choices for each in self.read().rows], ["", "filter=area"])

    def test_part_of_a_card_is_another_card(self):
        part, whole = (row(radius=n, sms=n, card_sms=132) for n in (64, 132))
        write(self.path, [part])
        self.assertEqual(self.read().rows[0].card, "Test Card (64 of 132 SMs)")
        self.refused(write(self.path, [part, whole]).read_text(), "mixes cards")

    def test_a_row_of_totals_is_named(self):
        total = {**dict.fromkeys(row(), ""), "op": "Total", "median_us": 99, "format": 6}
        self.refused(write(self.path, [row(), total]).read_text(), "line 3: .* row of totals")

    def test_a_no_break_space_is_a_space(self):
        self.path.write_text(self.clean.replace("Test Card", "Test\xa0Card", 1), encoding="utf-8")
        self.assertEqual({each.text("device") for each in self.read().rows}, {"Test Card"})

    def test_guarded_text_comes_back(self):
        for name in ("=1+1", "+a", "-a", "@a", "'a", "'=a", "a=b"):
            write(self.path, [row(input=sheet.guard(name))])
            self.assertEqual(self.read().rows[0].problem.input, name)


class Printing(unittest.TestCase):
    def test_figures(self):
        values = (0.51234, 21.34, 99.96, 43792.6, 0, None)
        self.assertEqual(
            [text.figure(value) for value in values], ["0.512", "21.3", "100", "43,793", "0", "-"]
        )
        self.assertEqual([text.percent(0.874), text.percent(0.0512)], ["87%", "5.1%"])
        self.assertEqual(text.byte_size(33177600), "33.2 MB")

    def test_cells_stay_text(self):
        table = text.Table(["name", "time"], [["<b>|`x`", "12"]])
        self.assertIn(r"| \<b\>\|\`x\` | 12 |", table.markdown())
        self.assertIn('<td>&lt;b&gt;|`x`</td><td class="number">12</td>', table.html())

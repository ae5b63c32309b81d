/* Where the wrong samples of a result lie, and the mistake which that suggests. */
#include "bench/verify/diagnosis.h"

#include <math.h>

enum { OVERHANG = 5, LEAST_SIDE = 64, MOST_SIDE = 768, TILE_GUESSES = 4 };

static const int usual_tiles[TILE_GUESSES] = {8, 16, 32, 64};

/* Counts of the samples that are not right. */
typedef struct {
    size_t wrong, unwritten, too_low;
    size_t in_border, in_overhang;
    size_t at_seams[TILE_GUESSES];
    size_t in_first_row; /* of a block, which is the first to be loaded; away from the border */
} census;

static pb_extent block_of(const pb_case *item) {
    return item->block.x ? item->block : (pb_extent){PB_ASSUMED_BLOCK, PB_ASSUMED_BLOCK};
}

static int hint_side(int block, int radius, bool own_block) {
    const int for_seams = own_block ? block : 4 * block;
    const int side = (int)fmax(fmax(LEAST_SIDE, for_seams), fmin(6.0 * radius, MOST_SIDE));
    return (side + block - 1) / block * block + OVERHANG;
}

pb_extent pb_hint_size(const pb_case *item) {
    const pb_extent block = block_of(item);
    return (pb_extent){hint_side(block.x, item->problem.radius, !item->block.x),
                       hint_side(block.y, item->problem.radius, !item->block.x)};
}

static bool near_ends(int at, int length, int reach) {
    return at < reach || at >= length - reach;
}

/* False also where seams would cover the whole tile, and so tell nothing. */
static bool at_seam(const pb_sample *sample, pb_extent tile, int reach) {
    return 2 * reach < tile.x && 2 * reach < tile.y &&
           (near_ends(sample->x % tile.x, tile.x, reach) ||
            near_ends(sample->y % tile.y, tile.y, reach));
}

static void count_sample(const pb_case *item, pb_image image, const pb_sample *sample, census *c) {
    const pb_extent block = block_of(item);
    const int reach = item->problem.radius > 0 ? item->problem.radius : 1;
    c->wrong++;
    c->unwritten += sample->verdict == PB_SAMPLE_UNWRITTEN;
    c->too_low += sample->got < sample->expected;
    const bool in_border =
        near_ends(sample->x, image.width, reach) || near_ends(sample->y, image.height, reach);
    c->in_border += in_border;
    c->in_first_row += !in_border && sample->y % block.y == 0;
    c->in_overhang += sample->x >= image.width / block.x * block.x ||
                      sample->y >= image.height / block.y * block.y;
    for (int i = 0; i < TILE_GUESSES; i++) {
        const pb_extent tile = item->block.x ? block : (pb_extent){usual_tiles[i], usual_tiles[i]};
        c->at_seams[i] += at_seam(sample, tile, reach) || in_border;
    }
}

static census take_census(const pb_case *item, const pb_rules *rules, pb_image expected,
                          pb_image got) {
    census c = {0};
    for (int row = 0; row < (int)pb_row_count(expected); row++) {
        for (int i = 0; i < pb_row_samples(expected); i++) {
            const pb_sample sample = pb_judge(rules, expected, row, pb_row_u8(got, row), i);
            if (sample.verdict != PB_SAMPLE_RIGHT) {
                count_sample(item, expected, &sample, &c);
            }
        }
    }
    return c;
}

/* Whether the middle row of the result is the reference's, from one pixel further along. */
static bool is_shifted(const pb_case *item, const pb_rules *rules, pb_image expected,
                       pb_image got) {
    const int margin = item->problem.radius + 2;
    const int y = expected.height / 2;
    const int channels = pb_pixel_samples(expected);
    if (expected.width < 2 * margin + LEAST_SIDE / 4 || expected.height < 3) {
        return false;
    }
    for (int neighbour = 0; neighbour < 9; neighbour++) {
        pb_image moved = expected;
        moved.data = pb_row_u8(expected, y + neighbour / 3 - 1) +
                     (size_t)(margin + neighbour % 3 - 1) * channels * pb_sample_bytes(got.type);
        moved.width -= 2 * margin;
        const uint8_t *row =
            pb_row_u8(got, y) + (size_t)margin * channels * pb_sample_bytes(got.type);
        pb_difference difference = {0};
        pb_compare_rows(&(pb_rules){.tolerance = rules->tolerance}, moved, 0, 1, row, 0,
                        &difference);
        if (neighbour != 4 && difference.wrong == 0) {
            return true;
        }
    }
    return false;
}

typedef enum { OVERHANGING, BORDER, SEAMS, LOWER_ROWS, SCATTERED, EVERYWHERE } region;

static region region_of(const census *c, pb_extent block, pb_image image, size_t judged) {
    const bool has_whole_blocks = image.width >= block.x && image.height >= block.y;
    if (has_whole_blocks && c->in_overhang == c->wrong) {
        return OVERHANGING;
    }
    if (c->in_border == c->wrong && c->wrong < judged) {
        return BORDER;
    }
    for (int i = 0; i < TILE_GUESSES; i++) {
        if (c->at_seams[i] == c->wrong && c->wrong < judged) {
            return SEAMS;
        }
    }
    const bool spares_rows =
        image.height > 2 * block.y && !c->in_first_row && c->wrong > c->in_border;
    return c->wrong < judged / 10 ? SCATTERED : spares_rows ? LOWER_ROWS : EVERYWHERE;
}

static const char *hint_for_unwritten(region where) {
    if (where == OVERHANGING) {
        return "the grid is probably rounded down, so the partial blocks never run. It needs "
               "(width + block - 1) / block blocks across, and the like down.";
    }
    return where == BORDER ? "the border is never written. Pixels there have a result too."
                           : "these values are never written. Check the grid, the bounds test, the "
                             "loop over channels, and that rows are addressed by the pitch.";
}

static const char *hint_for_wrong(const census *c, region where, const pb_op *op) {
    switch (where) {
    case OVERHANGING:
        return "threads outside the image probably return before the barrier, and so never load "
               "their part of the tile. Let them load, reach __syncthreads(), and only then leave.";
    case BORDER:
        return c->too_low > c->wrong / 10 * 9 && !op->mask
                   ? "the border is too dark. The sum is probably divided by the full window, "
                     "though "
                     "part of that lies outside the image."
                   : "the rule for pixels outside the image differs from the definition.";
    case SEAMS:
    case LOWER_ROWS:
        return "the halo is probably loaded in part, from the wrong place, or read before a "
               "__syncthreads().";
    case SCATTERED:
        return "a race, or a special case that is handled differently. Try compute-sanitizer "
               "--tool racecheck.";
    case EVERYWHERE:
        break;
    }
    return "no other definition or layout matches, so check the formula and the indices.";
}

pb_finding pb_find_hint(const pb_case *item, const pb_rules *rules, pb_image expected, pb_image got,
                        const pb_difference *difference) {
    static const char *const places[] = {
        [OVERHANGING] = "only in the blocks that overhang the right and bottom edges",
        [BORDER] = "only at the border",
        [SEAMS] = "along the tile seams",
        [LOWER_ROWS] = "in each block, but never in its first row",
        [SCATTERED] = "scattered",
        [EVERYWHERE] = "everywhere"};
    if (difference->stray_bytes) {
        return (pb_finding){"outside the image, in the row padding or past the first or last row",
                            "a stray write. Test x against the width and y against the height "
                            "before every store, and address rows by the pitch.",
                            true};
    }
    const census c = take_census(item, rules, expected, got);
    if (c.wrong == 0) {
        return rules->min_psnr > 0
                   ? (pb_finding){"over the whole image",
                                  "the approximation is coarser than it states.", true}
                   : (pb_finding){"nowhere, at a second look",
                                  "its output changed after it was judged, so it is still being "
                                  "written, as from another stream.",
                                  false};
    }
    if (got.order == PB_TABLE) {
        return (pb_finding){c.wrong < difference->judged / 2 ? "in some entries" : "everywhere",
                            "check that every launch clears the result first, that additions to it "
                            "are atomic, and that every input is counted once.",
                            false};
    }
    const region where = region_of(&c, block_of(item), expected, difference->judged);
    pb_finding finding = {places[where], hint_for_wrong(&c, where, item->problem.op), false};
    if (2 * c.unwritten > c.wrong) {
        finding.hint = hint_for_unwritten(where);
    } else if (where == EVERYWHERE && is_shifted(item, rules, expected, got)) {
        finding.hint = "the result is shifted by a pixel, so an index is off by one.";
        finding.sure = true;
    }
    return finding;
}

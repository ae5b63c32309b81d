/* The probes of the card's caches and of an SM's units. They are operations as in probes.h. */
#ifndef PB_UNITS_H
#define PB_UNITS_H

#include "ref/noise.h"
#include "ref/probes.h"

/* `l2`: the input is read over and over, in pieces of half a row. Output i is the sum of all
 * readings whose number is i modulo PB_PROBE_WORDS. They come to 2 GB from an input of 1 MB on. */
enum { PB_L2_PIECE_BYTES = PB_PROBE_ROW_BYTES / 2 };
static inline int pb_l2_readings(pb_image in) {
    return 4096 * (in.height < 256 ? in.height : 256);
}

/* The next four work in blocks of so many outputs. */
enum { PB_PROBE_BLOCK = 256 };

/* `shared`: vector v of a tile holds noise(v) times 1, 3, 5 and 7. Output i of a block adds up the
 * vectors from i on, 32 apart, going round the first 8 of them. */
enum { PB_SHARED_STEPS = 512 };

/* `atomic`: thread i of a block adds i + 1 to its outputs, from i on, 32 apart, going round. */
enum { PB_ATOMIC_STEPS = 256 };

/* `texture`: output i of a block is the sum of a WINDOW by WINDOW square of means of 2 by 2 texels,
 * from (i % WINDOW, i / WINDOW). Texels are multiples of 4, so each mean is whole. */
enum { PB_TEXTURE_WINDOW = 16, PB_TEXTURE_SIDE = 2 * PB_TEXTURE_WINDOW };
static inline uint8_t pb_probe_texel(int x, int y) {
    return (uint8_t)(4 * pb_noise((uint64_t)y * PB_TEXTURE_SIDE + (uint64_t)x));
}

/* `issue`: CHAINS chains of multiply-adds as in `fma`, and as many words that rotate left by a bit.
 */
enum { PB_ISSUE_CHAINS = 4, PB_ISSUE_STEPS = 2000 };

/* `latency`: each line of the working set points to the one STRIDE further on, going round. Chains
 * start evenly spaced on that cycle, and give the line that they end on. Both numbers are prime. */
enum { PB_LATENCY_LINE = 128, PB_LATENCY_CHAINS = 256 };
enum { PB_LATENCY_STRIDE = 1000003, PB_LATENCY_STEPS = 30011 };

#endif

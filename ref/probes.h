/* The operations that measure a card's ceilings. They have references like any other, so a ceiling
 * or a floor is a verified result too. The image gives them only their size. */
#ifndef PB_PROBES_H
#define PB_PROBES_H

#include "ref/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Probes work on rows of this many words, which need no padding on the device. */
enum { PB_PROBE_WORDS = 1024, PB_PROBE_ROW_BYTES = 4 * PB_PROBE_WORDS };

/* The image's bytes in such rows, as a batch of so many planes. */
pb_image pb_probe_planes(pb_image image, int planes);
void pb_probe_noise(pb_image image, const pb_args *args);

/* What every probe has. */
#define PB_ANY_PROBE .derive = pb_probe_noise, .command = "device", .probe = true

/* `fma`: every output is the sum of CHAINS chains of STEPS multiply-adds, from one of SEEDS seeds.
 */
enum { PB_FMA_CHAINS = 8, PB_FMA_STEPS = 2048, PB_FMA_SEEDS = 64 };
#define PB_FMA_FACTOR 1.0001F
#define PB_FMA_TERM 0.5F

/* `tensor` and `int8`: every output is the sum of MADDS products of 1 and its row's seed, from 1 to
 * SEEDS. */
enum { PB_TENSOR_MADDS = 1 << 17, PB_TENSOR_SEEDS = 7 };

/* A mover reads and writes planes, each as large as the image. Output plane p is p plus the sum
 * of the input planes. With no planes to write, it writes the sum of each row instead. */
typedef struct {
    const pb_op *op;
    int reads, writes;
} pb_mover;

/* Ends in an entry without an operation. */
extern const pb_mover pb_movers[];

/* A probe of arithmetic, and how many of its multiply-adds stand for one of FP32. */
typedef struct {
    const pb_op *op;
    int products;
} pb_multiplier;

/* Likewise. */
extern const pb_multiplier pb_multipliers[];

extern const pb_op pb_op_copy, pb_op_read, pb_op_write, pb_op_fma, pb_op_tensor, pb_op_launch,
    pb_op_upload, pb_op_download;

#ifdef __cplusplus
}
#endif
#endif

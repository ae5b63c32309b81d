// A user's kernel may include any of these, as it could in fa650b6. example_kernel.cu is that
// release's example, unchanged; the tests on the card run it.
#include "kernels/launch.cuh"
#include "kernels/variant.h"
#include "ref/blur.h"
#include "ref/conv.h"
#include "ref/gauss.h"
#include "ref/gray.h"
#include "ref/histeq.h"
#include "ref/hsv.h"
#include "ref/image.h"
#include "ref/noise.h"
#include "ref/op.h"
#include "ref/probes.h"
#include "ref/radial.h"

#include <stddef.h>

// Fields are only ever added at the end.
static_assert(offsetof(pb_job, state) == 3 * sizeof(pb_image) + 40 + sizeof(pb_card));
static_assert(offsetof(pb_variant, collect) == 80 + sizeof(pb_deviation));

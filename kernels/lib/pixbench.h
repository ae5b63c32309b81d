/* libpixbench: pixbench's tuned image kernels, for any buffers on an NVIDIA GPU.
 *
 * Describe an operation, make a plan of it once, and run the plan on any buffers of that shape.
 * docs/library.md is the manual. No function prints or exits. */
#ifndef PIX_PIXBENCH_H
#define PIX_PIXBENCH_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A later release may add to any enumeration here, and to the end of any structure. */

typedef enum {
    PIX_OK,
    PIX_BAD_ARGUMENT,
    PIX_OVERLAP, /* the output shares bytes with the input */
    PIX_OUT_OF_MEMORY,
    PIX_CUDA_ERROR
} pix_status;

/* By default pixels are interleaved, and samples are bytes unless a line says otherwise. */
typedef enum {
    PIX_BLUR = 1,  /* the mean of a square window; 1, 3 or 4 channels; radius to 1,000 */
    PIX_GAUSS,     /* 1, 3 or 4 channels; radius to 1,000 */
    PIX_CONV,      /* floats, with a square mask that is not flipped; 1, 3 or 4; radius to 31 */
    PIX_GRAY,      /* 3 channels to 1; a fourth is ignored */
    PIX_HISTOGRAM, /* 1 channel of bytes, or of floats in [0, 1], to one row of 256 uint32_t */
    PIX_HISTEQ,    /* histogram equalization; 1 or 3 channels; may run in place */
    PIX_RADIAL,    /* zoom blur, over `radius` percent of the way to the centre; 1, 3 or 4 */
    PIX_RGB2HSV,   /* 3 channels to three planes of floats, which lie as three images of a batch */
    PIX_HSV2RGB,   /* and back */
    PIX_RESIZE     /* to any size, type and order; 1, 3 or 4 channels */
} pix_op;

/* Blur, gauss, gray and resize take all but PIX_I32, which is for a histogram's counts. Conv takes
 * the floats. */
typedef enum { PIX_TYPE_DEFAULT, PIX_U8, PIX_F32, PIX_I32, PIX_U16, PIX_F16, PIX_BF16 } pix_type;

/* For blur, gauss, conv, gray and resize. Under PIX_CHW each channel is a plane, which lies as an
 * image of a batch does, and all but gray take any number of them. Resize also reads PIX_NV12: a
 * plane of Y, and one of pairs of U and V that is half as wide and high, rounded up. */
typedef enum { PIX_ORDER_DEFAULT, PIX_HWC, PIX_CHW, PIX_NV12 } pix_order;

/* For resize. The first three have Pillow's weights, and the default is the first. */
typedef enum {
    PIX_FILTER_DEFAULT,
    PIX_FILTER_LINEAR,
    PIX_FILTER_CUBIC,
    PIX_FILTER_LANCZOS,
    PIX_FILTER_AREA,
    PIX_FILTER_NEAREST
} pix_filter;

/* For PIX_NV12, which needs one. The first two are of limited range. */
typedef enum { PIX_YUV_NONE, PIX_YUV_601, PIX_YUV_709, PIX_YUV_601_FULL, PIX_YUV_709_FULL } pix_yuv;

/* What a window finds outside the image. */
typedef enum {
    PIX_BORDER_DEFAULT, /* blur: clip. gauss: replicate. conv: zero. */
    PIX_BORDER_ZERO,
    PIX_BORDER_REPLICATE,  /* aa|abc */
    PIX_BORDER_REFLECT,    /* ba|abc */
    PIX_BORDER_REFLECT101, /* cb|abc */
    PIX_BORDER_CLIP,       /* blur alone: the mean is of the pixels inside */
    PIX_BORDER_VALID       /* only whole windows: the result is 2 * radius smaller each way */
} pix_border;

/* For blur and gray of bytes. The default is down; to nearest, ties go up. PIX_U16 is always to
 * nearest. */
typedef enum { PIX_ROUND_DEFAULT, PIX_ROUND_DOWN, PIX_ROUND_NEAREST } pix_rounding;

/* For conv: whether results are limited to [0, 1]. The default is off. */
typedef enum { PIX_CLAMP_DEFAULT, PIX_CLAMP_ON, PIX_CLAMP_OFF } pix_clamp;

/* Whose definitions fill in what a description leaves at its default. */
typedef enum { PIX_LIKE_PIXBENCH, PIX_LIKE_OPENCV } pix_like;

/* How a plan chooses among the kernels and launch shapes that suit it. Measuring takes some
 * milliseconds, and for that time the memory of an input, an output and twice the L2 cache. */
typedef enum { PIX_PLAN_ESTIMATE, PIX_PLAN_MEASURE } pix_planning;

/* Where the scratch memory is that some operations write besides their output. With
 * PIX_SCRATCH_PER_RUN a plan holds none: pass it to each run, or else the run takes some from a
 * memory pool, in the order of its stream. */
typedef enum { PIX_SCRATCH_IN_PLAN, PIX_SCRATCH_PER_RUN } pix_scratch;

/* Zero is every field's default. Start from `pix_desc desc = {sizeof desc};`. */
typedef struct {
    size_t size; /* sizeof(pix_desc), which tells a later library what fields the caller has */
    pix_op op;
    int width, height; /* to 2^24 each, and 2^31 - 1 pixels */
    int channels;      /* 0: 3 for gray and HSV, and otherwise 1 */
    int batch;         /* images in each run, to 65,535 with their planes; 0: one */
    pix_type type;     /* of the input */
    int radius;
    pix_border border;
    pix_rounding rounding;
    pix_clamp clamp;
    pix_like like;
    double sigma; /* gauss. 0: radius / 3. With a radius of 0, that becomes 3 sigma, rounded up. */
    /* In host memory, and copied. conv: (2 * radius + 1)^2, row by row. gray: one from 0 to 1 for
     * each channel, or NULL for BT.601. */
    const float *weights;
    pix_planning planning;
    int choice; /* from 1 to pix_plan_choices: take that one. 0: as `planning` says. */
    pix_scratch scratch;
    pix_order order;
    int per_image; /* gauss. 1: each run brings a sigma for each image, beside `radius` */
    /* The rest is for resize. */
    int out_width, out_height;
    pix_filter filter;
    pix_type out_type;   /* by default the input's */
    pix_order out_order; /* by default the input's, or PIX_HWC after PIX_NV12 */
    pix_yuv yuv;
    /* For a result in floats: (value / full scale - mean) / std. A std of 0 stands for 1. */
    float mean[3], std[3];
    int boxes; /* images of the result, for each of which a run brings a box. 0: no boxes. */
} pix_desc;

/* What a buffer holds. */
typedef struct {
    pix_type type;
    int width, height, channels;
    int images; /* of a batch; each plane counts as one */
} pix_format;

/* These need no GPU. The first two check a description. One fills in its defaults, and the other
 * gives the format of its result. */
pix_status pix_fill_defaults(pix_desc *desc);
pix_status pix_output_format(const pix_desc *desc, pix_format *format);

/* The name of a value of one of pix_desc's enumerations, such as "zero" for the field "border" and
 * PIX_BORDER_ZERO. NULL where there is none, or where `op` is not 0 and does not take it. Values
 * are below 32. */
const char *pix_name_of(pix_op op, const char *field, int value);

/* The largest radius for which plans choose among the same kernels as for the description's, taken
 * over all kinds of card. -1 for a bad description. A conv needs no `weights` here. */
int pix_last_radius(const pix_desc *desc);

typedef struct pix_plan pix_plan;
struct CUstream_st; /* a cudaStream_t and a CUstream both point to this */

/* Plans for the calling thread's current device. It does not wait for the card, except to measure
 * and to load an operation's kernels for its first plan. On failure *plan is NULL. */
pix_status pix_plan_create(pix_plan **plan, const pix_desc *desc);

/* Does not wait: runs under way and captured graphs keep what they need. NULL is allowed. */
void pix_plan_destroy(pix_plan *plan);

/* Enqueues the operation on `stream`, and does not wait for your work. A pitch is the bytes from
 * one row to the next, or 0 for rows with no padding. The images of a batch follow each other.
 *
 * Any thread may run a plan on any stream. Runs that use the plan's own scratch memory take turns
 * on the card. A run allocates only under PIX_SCRATCH_PER_RUN, for the first texture of a scratch
 * address, and in a capture, which also waits for the plan's uploads. */
pix_status pix_run(const pix_plan *plan, const void *in, size_t in_pitch, void *out,
                   size_t out_pitch, struct CUstream_st *stream);

/* The same, with the bytes from one image of a batch to the next. 0: height times pitch. */
pix_status pix_run_strided(const pix_plan *plan, const void *in, size_t in_pitch, size_t in_stride,
                           void *out, size_t out_pitch, size_t out_stride,
                           struct CUstream_st *stream);

/* The same on two `DLTensor`s of DLPack, which are only borrowed. Their types and shapes must be
 * the plan's: images, planes, rows, pixels and channels, of which any that is 1 may be left out.
 * Under PIX_NV12 the rows of UV follow those of Y, at the same pitch, here and above. */
pix_status pix_run_dlpack(const pix_plan *plan, const void *in, const void *out,
                          struct CUstream_st *stream);

/* The last two, with the caller's scratch memory: at least pix_plan_scratch bytes on the device,
 * with any contents and alignment, that nothing else uses until the run ends. NULL: as above. */
pix_status pix_run_with_scratch(const pix_plan *plan, const void *in, size_t in_pitch,
                                size_t in_stride, void *out, size_t out_pitch, size_t out_stride,
                                void *scratch, size_t scratch_bytes, struct CUstream_st *stream);
pix_status pix_run_dlpack_with_scratch(const pix_plan *plan, const void *in, const void *out,
                                       void *scratch, size_t scratch_bytes,
                                       struct CUstream_st *stream);

/* All that a run can take. Start from `pix_buffers buffers = {sizeof buffers};`. */
typedef struct {
    size_t size;
    const void *in;
    size_t in_pitch, in_stride;
    void *out;
    size_t out_pitch, out_stride;
    void *scratch;
    size_t scratch_bytes;
    /* On the device, and read when the run happens. Under `per_image`, a float for each image: a
     * sigma of 0 leaves it as it is. Under `boxes`, five int32_t for each image of the result: the
     * image of the input, left, top, width and height. A box is cut to its image. */
    const void *each;
    const void *uv; /* under PIX_NV12, where it does not follow Y */
    size_t uv_pitch, uv_stride;
} pix_buffers;

pix_status pix_run_buffers(const pix_plan *plan, const pix_buffers *buffers,
                           struct CUstream_st *stream);

/* The same, where `in`, `out`, `each` and `uv` are `DLTensor`s. */
pix_status pix_run_tensors(const pix_plan *plan, const void *in, const void *out, const void *each,
                           const void *uv, void *scratch, size_t scratch_bytes,
                           struct CUstream_st *stream);

/* Why the calling thread's last failed call failed. The text stays valid. */
const char *pix_last_message(void);

/* The bytes of device memory that a run writes besides its output. */
size_t pix_plan_scratch(const pix_plan *plan);

/* How many choices the plan had, and which it took, from 1. With the same release, card and
 * description, that number as `choice` makes the same plan without measuring again. */
int pix_plan_choices(const pix_plan *plan);
int pix_plan_choice(const pix_plan *plan);

/* The kernel that the plan chose, in a few words, for people; the one that it has for rows that
 * start anywhere; and the one that these buffers would get. The texts live as long as the plan. */
const char *pix_plan_method(const pix_plan *plan);
const char *pix_plan_skewed_method(const pix_plan *plan);
const char *pix_plan_method_for(const pix_plan *plan, const pix_buffers *buffers);

/* Why the plan may be slower than it could be, on this card or with this build. Otherwise "". */
const char *pix_plan_remark(const pix_plan *plan);

/* The pixels that a block loads beyond its own, for each one that it writes. */
double pix_plan_halo(const pix_plan *plan);

/* In a program built with `--default-stream per-thread`, stream 0 is the calling thread's own. As
 * in CUDA's headers, the functions that take a stream then have other names. */
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) && !defined(PIX_DEFINES_API)
#define PIX_PER_THREAD(name, parameters, ...)                                                      \
    static inline pix_status name##_ptsz parameters {                                              \
        return name(__VA_ARGS__, s ? s : (struct CUstream_st *)2 /* cudaStreamPerThread */);       \
    }
/* clang-format off */
PIX_PER_THREAD(pix_run, (const pix_plan *p, const void *i, size_t ip, void *o, size_t op,
               struct CUstream_st *s), p, i, ip, o, op)
PIX_PER_THREAD(pix_run_strided, (const pix_plan *p, const void *i, size_t ip, size_t is, void *o,
               size_t op, size_t os, struct CUstream_st *s), p, i, ip, is, o, op, os)
PIX_PER_THREAD(pix_run_with_scratch, (const pix_plan *p, const void *i, size_t ip, size_t is,
               void *o, size_t op, size_t os, void *m, size_t n, struct CUstream_st *s),
               p, i, ip, is, o, op, os, m, n)
PIX_PER_THREAD(pix_run_dlpack, (const pix_plan *p, const void *i, const void *o,
               struct CUstream_st *s), p, i, o)
PIX_PER_THREAD(pix_run_dlpack_with_scratch, (const pix_plan *p, const void *i, const void *o,
               void *m, size_t n, struct CUstream_st *s), p, i, o, m, n)
PIX_PER_THREAD(pix_run_buffers, (const pix_plan *p, const pix_buffers *b, struct CUstream_st *s),
               p, b)
PIX_PER_THREAD(pix_run_tensors, (const pix_plan *p, const void *i, const void *o, const void *e,
               const void *uv, void *m, size_t n, struct CUstream_st *s), p, i, o, e, uv, m, n)
/* clang-format on */
#undef PIX_PER_THREAD
#define pix_run pix_run_ptsz
#define pix_run_strided pix_run_strided_ptsz
#define pix_run_with_scratch pix_run_with_scratch_ptsz
#define pix_run_buffers pix_run_buffers_ptsz
#define pix_run_tensors pix_run_tensors_ptsz
#define pix_run_dlpack pix_run_dlpack_ptsz
#define pix_run_dlpack_with_scratch pix_run_dlpack_with_scratch_ptsz
#endif

#ifdef __cplusplus
}
#endif
#endif

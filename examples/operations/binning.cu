// One file that defines an operation and a kernel for it: a microscope camera's binning.
//
//   make bench KERNEL=examples/operations/binning.cu ARGS='--factor 2,3 --batch 1,8'
#include "kernels/launch.cuh"

static const char *formats(pb_args *args) {
    args->out.width /= (int)pb_number(args->params, "factor");
    args->out.height /= (int)pb_number(args->params, "factor");
    return nullptr;
}

static bool reference(const pb_args *args) {
    const int factor = (int)pb_number(args->params, "factor");
    for (int y = 0; y < args->out.height; y++) {
        for (int x = 0; x < args->out.width; x++) {
            unsigned sum = 0;
            for (int i = 0; i < factor * factor; i++) {
                sum += pb_row_u16(args->in, y * factor + i / factor)[x * factor + i % factor];
            }
            pb_row_u16(args->out, y)[x] = sum / (factor * factor);
        }
    }
    return true;
}

static const pb_param params[] = {{.name = "factor",
                                   .help = "the side of a bin",
                                   .kind = PB_KIND_WHOLE,
                                   .least = 1,
                                   .most = 16,
                                   .swept = "2,4"},
                                  {}};

PB_OPERATION(.name = "binning", .summary = "the mean of each whole square of pixels, rounded down",
             .types = "u16", .batches = true, .params = params, .formats = formats,
             .reference = reference)

static __global__ void bin_pixels(pb_image in, pb_image out, int factor) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x < out.width && y < out.height) {
        unsigned sum = 0;
        for (int j = 0; j < factor; j++) {
            for (int i = 0; i < factor; i++) {
                sum += pb_row_u16(in, y * factor + j)[x * factor + i];
            }
        }
        pb_row_u16(out, y)[x] = sum / (factor * factor);
    }
}

static const char *launch(const pb_job *job) {
    const int factor = (int)pb_number(job->params, "factor");
    pb_for_each_image(job, [=](pb_image in, pb_image out) {
        bin_pixels<<<pb_grid_over(job, out), pb_block(job), 0, job->stream>>>(in, out, factor);
    });
    return nullptr;
}

PB_VARIANT(.op = "binning", .name = "plain", .idea = "a thread for each bin", .takes_block = true,
           .launch = launch, .follows = PB_ANY_BATCH | PB_ANY_LAYOUT)

// Two passes, with an image of floats between them. Down comes first: there neighbouring threads
// read neighbouring bytes, whatever the ratio and the channels. The scattered reads across then
// meet an image that is already shorter.
#include "kernels/resize/windows.cuh"

static __global__ PB_ANY_BLOCK void resize_down(pb_image in, pb_image between, Windows down) {
    const int x = pb_thread_x();
    const int y = pb_thread_y();
    if (x < pb_row_samples(between) && y < between.height) {
        const pb_span rows = down.windows[y];
        float sum = 0;
        for (int j = 0; j < rows.count; j++) {
            sum += down.weight(y, j) * (float)pb_row_u8(in, rows.first + j)[x];
        }
        pb_row_f32(between, y)[x] = sum;
    }
}

static __global__ PB_ANY_BLOCK void resize_across(pb_image between, pb_image out, Windows across) {
    const int sample = pb_thread_x();
    const int y = pb_thread_y();
    if (sample < pb_row_samples(out) && y < out.height) {
        const int x = sample / out.channels;
        const pb_span columns = across.windows[x];
        const float *from = pb_row_f32(between, y) + sample % out.channels;
        float sum = 0;
        for (int i = 0; i < columns.count; i++) {
            sum += across.weight(x, i) * from[(columns.first + i) * out.channels];
        }
        pb_row_u8(out, y)[sample] = pb_narrow<uint8_t>(sum);
    }
}

static const char *setup(pb_job *job) {
    PB_TRY(setup_windows(job));
    pb_image *between = &((ResizeState *)job->state)->between;
    *between = pb_shape(PB_F32, job->in.width, job->out.height, job->in.channels);
    return pb_scratch_alloc(between);
}

static const char *launch(const pb_job *job) {
    const ResizeState &state = state_of(job);
    const auto samples = [job](pb_image image) {
        image.width = pb_row_samples(image);
        return pb_grid_over(job, image);
    };
    pb_for_each_image(job, [&](pb_image in, pb_image out) {
        resize_down<<<samples(state.between), pb_block(job), 0, job->stream>>>(in, state.between,
                                                                               state.down);
        resize_across<<<samples(out), pb_block(job), 0, job->stream>>>(state.between, out,
                                                                       state.across);
    });
    return nullptr;
}

PB_VARIANT(.op = "resize", .name = "separable",
           .idea = "down and then across, with floats in global memory between the passes",
           .role = PB_LADDER, .rung = 2, .takes_block = true, .refuses = only_resizes,
           .setup = setup, .launch = launch, .teardown = free_windows, .follows = RESIZE_CHOICES)

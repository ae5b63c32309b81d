// Thrust's transform with a look-up for its functor. It knows nothing of rows, so a plane with
// padding goes by pixel index instead.
#include "kernels/launch.cuh"
#include "ref/histeq.h"
#include "ref/hsv.h"

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system_error.h>
#include <thrust/transform.h>

struct look_up {
    const uint32_t *ranks;
    float scale;

    __device__ float operator()(float value) const {
        return scale * (float)__ldg(&ranks[pb_value_level(value)]);
    }
};

struct look_up_pixel {
    pb_image in, out;
    look_up result;

    __device__ void operator()(unsigned pixel) const {
        const int y = (int)(pixel / in.width);
        const int x = (int)(pixel % in.width);
        pb_row_f32(out, y)[x] = result(pb_row_f32(in, y)[x]);
    }
};

static void equalize(const pb_job *job) {
    const pb_image in = job->in;
    const pb_image out = job->out;
    const auto policy = thrust::cuda::par_nosync.on(job->stream);
    const look_up result = {(const uint32_t *)job->aux.data, (float)pb_rank_scale(in)};
    const int pixels = in.width * in.height;
    if (in.pitch == pb_row_bytes(in) && out.pitch == in.pitch) {
        const auto *values = (const float *)in.data;
        thrust::transform(policy, values, values + pixels, (float *)out.data, result);
    } else {
        thrust::for_each_n(policy, thrust::counting_iterator<unsigned>(0), pixels,
                           look_up_pixel{in, out, result});
    }
}

static const char *launch(const pb_job *job) {
    try {
        equalize(job);
    } catch (const thrust::system_error &error) {
        return cudaGetErrorString((cudaError_t)error.code().value());
    }
    return nullptr;
}

PB_VARIANT(.op = "equalize", .name = "thrust", .idea = "thrust::transform", .role = PB_PEER,
           .launch = launch, .follows = PB_ANY_LAYOUT)

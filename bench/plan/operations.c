#include "bench/plan/operations.h"

#include "ref/blur.h"
#include "ref/conv.h"
#include "ref/gauss.h"
#include "ref/gray.h"
#include "ref/histeq.h"
#include "ref/hsv.h"
#include "ref/probes.h"
#include "ref/radial.h"

#include <string.h>

/* From 1 MB to an 8k frame of RGB floats, by way of 8k frames of grey and of RGB bytes. */
#define DEVICE_SIZES "1024x1024,2048x2048,4096x4096,7680x4320,23040x4320,92160x4320"
#define CONV_LASTS "1,2,3,4,5,6,7,8,24"
#define HOST_SIZES "1024x1024,7680x4320,23040x4320"

const pb_op pb_op_frames = {.name = "frames",
                            .summary = "a stream of frames through --chain, with their transfers",
                            .channels = "3",
                            .max_radius = 1000,
                            .more_channels = "1,4"};

/* In the order in which they run: the main ones first, so that an interrupted run has them. */
/* clang-format off */
static const pb_operation catalogue[] = {
    {&pb_op_blur, "blur", .radii = "1,2,4,8,16,32", .extra_radii = "3,5,11,27,127", .radius = 2,
     .showcase_radius = 4, .headline = "1,4,32", .maps_blocks = true,
     .last_radii = {[1] = "4,8,16,24,32,48,63,511", [3] = "5,8,16,24,32,42,48,255",
                    [4] = "4,8,16,24,32,48,255"}},
    {&pb_op_conv, "conv", .radii = "1,2,3,4,7", .extra_radii = "6,15", .radius = 2,
     .showcase_radius = 2, .headline = "2,7", .maps_blocks = true,
     .last_radii = {[1] = CONV_LASTS, [3] = CONV_LASTS, [4] = CONV_LASTS}},
    {&pb_op_gray, "gray", .all_colours = true, .headline = "0"},
    {&pb_op_rgb2hsv, "histeq", .all_colours = true, .stage = "tuned"},
    {&pb_op_histogram, "histeq", .patterns = "noise,flat,smooth", .headline = "0",
     .channel_names = "bytes,floats", .stage = "tuned"},
    {&pb_op_cdf, "histeq", .baseline = "shared", .channel_names = "256 bins", .stage = "shuffle"},
    {&pb_op_equalize, "histeq", .stage = "shared"},
    {&pb_op_hsv2rgb, "histeq", .all_colours = true, .stage = "tuned"},
    {&pb_op_histeq, "histeq", .all_colours = true, .baseline = "staged", .headline = "0"},
    {&pb_op_gauss, "gauss", .radii = "1,2,4,8,16,32", .extra_radii = "127", .radius = 2,
     .showcase_radius = 4, .headline = "4",
     .last_radii = {[1] = "8,16,32,48,64,96,128,144", [3] = "5,8,16,32,42,48,64,80",
                    [4] = "4,8,16,24,32,48,64,80"}},
    {&pb_op_radial, "radial", .radii = "2,8,32", .sizes = "720p,1080p,4k", .radius = 8,
     .showcase_radius = 8, .headline = "8", .radius_unit = "percent of the way to the centre",
     .last_radii = {[3] = "5", [4] = "5"}},
    {&pb_op_frames, "frames", .radii = "4", .sizes = "1080p,4k,8k", .radius = 4},
    {&pb_op_launch, "device", .probe = true, .sizes = "1x1"},
    {&pb_op_fma, "device", .probe = true, .sizes = "4096x4096"},
    {&pb_op_tensor, "device", .probe = true, .sizes = "4096x2048"},
    {&pb_op_upload, "device", .probe = true, .sizes = HOST_SIZES},
    {&pb_op_download, "device", .probe = true, .sizes = HOST_SIZES},
    {&pb_op_read, "device", .probe = true, .sizes = DEVICE_SIZES},
    {&pb_op_write, "device", .probe = true, .sizes = DEVICE_SIZES},
    {&pb_op_copy, "device", .probe = true, .sizes = DEVICE_SIZES},
};
/* clang-format on */

const pb_operation *pb_next_operation(const char *command, const pb_operation *last) {
    const pb_operation *end = catalogue + sizeof catalogue / sizeof *catalogue;
    const pb_operation *next = last ? last + 1 : catalogue;
    while (next < end && command && strcmp(next->command, command) != 0) {
        next++;
    }
    return next < end ? next : NULL;
}

const pb_operation *pb_operation_of(const pb_op *op) {
    PB_FOR_EACH_OPERATION(each, NULL) {
        if (each->op == op) {
            return each;
        }
    }
    return NULL;
}

bool pb_has_images(const pb_operation *operation) {
    return !operation->probe && operation->op != &pb_op_frames;
}

const char *pb_baseline_of(const pb_operation *operation) {
    return operation->baseline ? operation->baseline : "naive";
}

int pb_largest_radius(const pb_op *op) {
    return op->wider_radius ? op->wider_radius : op->max_radius;
}

pb_names pb_all_channels(const pb_op *op) {
    pb_names all = pb_names_of(op->channels);
    const pb_names more = pb_names_of(op->more_channels);
    for (int i = 0; i < more.count; i++) {
        pb_add_name(&all, more.items[i]);
    }
    return all;
}

// libpixbench's. Start reading at kernels/lib/resize/resize.cu.
#include "kernels/common/library.cuh"
#include "ref/resize.h"

#include <string.h>

// The library has the same names for its values.
static int value_of(const char *field, const char *name) {
    for (int value = 0; name != nullptr && value < 32; value++) {
        const char *own = pix_name_of(PIX_RESIZE, field, value);
        if (own != nullptr && strcmp(own, name) == 0) {
            return value;
        }
    }
    return 0;
}

static const char *setup(pb_job *job) {
    pix_desc desc = pb_library_desc(job, PIX_RESIZE);
    const char *yuv = pb_value(job->params, "yuv");
    desc.out_width = job->out.width;
    desc.out_height = job->out.height;
    desc.filter = (pix_filter)value_of("filter", pb_value(job->params, "filter"));
    desc.out_type = pb_library_type(job->out);
    desc.out_order = pb_library_order(job->out);
    desc.yuv =
        yuv == nullptr && desc.order == PIX_NV12 ? PIX_YUV_709 : (pix_yuv)value_of("yuv", yuv);
    for (int c = 0; c < 3; c++) {
        desc.mean[c] = (float)pb_nth_number(pb_value(job->params, "mean"), c);
        desc.std[c] = (float)pb_nth_number(pb_value(job->params, "std"), c);
    }
    const int each = (int)pb_number(job->params, "boxes");
    desc.boxes = each * job->in.batch;
    std::vector<int32_t> boxes;
    for (int i = 0; i < desc.boxes; i++) {
        const pb_span x = pb_box_side(i % each, false, job->in.width);
        const pb_span y = pb_box_side(i % each, true, job->in.height);
        boxes.insert(boxes.end(), {i / each, x.first, y.first, x.count, y.count});
    }
    return pb_library_start(job, desc, boxes);
}

PB_VARIANT(.op = "resize", .name = "tuned",
           .idea = "banded products on the tensor cores, with a plan's weights ready as fragments",
           .role = PB_TUNED, .setup = setup, .launch = pb_library_launch,
           .teardown = pb_library_teardown, .halo = pb_library_halo,
           .way_name = pb_library_way_name, .follows = PB_EVERY_CASE)

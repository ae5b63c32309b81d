/* harness.so on the fake device, whose memory is the host's. */
#include "ref/blur.h"
#include "tests/fake/device.h"
#include "tests/fake/variants.h"

static const char *blur(const pb_job *job) {
    return fake_run(&pb_op_blur, job);
}

PB_VARIANT(.op = "blur", .name = "tuned", .role = PB_TUNED, .launch = blur,
           .follows = PB_ALL_CHOICES)

__attribute__((constructor)) static void plug_in(void) {
    fake_reset();
    fake_register_probes();
}

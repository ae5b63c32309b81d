// Positions on the way to the centre, with 32 fractional bits. A float has too few of them once a
// side passes some thousands of pixels.
#pragma once

#include "../arguments.h"
#include "../core/base.cuh"

namespace pix {

// Whatever the radius, sample k lies k / RADIAL_STEPS of the way to the centre.
constexpr int RADIAL_STEPS = 2 * PIX_MAX_RADIAL_RADIUS;
constexpr int64_t ONE_PIXEL = (int64_t)1 << 32;

// From one sample of pixel `at` to the next. It is rounded toward zero, so none passes the centre.
PIX_DEVICE int64_t ray_step(int at, int extent) {
    constexpr int PARTS = 2 * RADIAL_STEPS;
    constexpr int WHOLE = ONE_PIXEL / PARTS;
    constexpr int REST = ONE_PIXEL % PARTS;
    const int half_pixels = extent - 1 - 2 * at;
    return (int64_t)half_pixels * WHOLE + half_pixels * REST / PARTS;
}

PIX_DEVICE int whole_part(int64_t position) {
    return (int)(position >> 32);
}

} // namespace pix

// One pixel's way to HSV and back, without branches.
#pragma once

#include "../core/base.cuh"

namespace pix {

struct Hsv {
    float hue, saturation, value;
};

// Takes channels from 0 to 255. A divisor of 0 comes only with a dividend of 0, and becomes 1.
// __fdividef is within two ulps.
PIX_DEVICE Hsv to_hsv(float red, float green, float blue) {
    const float level = fmaxf(red, fmaxf(green, blue));
    const float chroma = level - fminf(red, fminf(green, blue));
    const float from_red = green - blue + (green < blue ? 6 * chroma : 0);
    const float from_others = level == green ? 2 * chroma + blue - red : 4 * chroma + red - green;
    const float sixths = level == red ? from_red : from_others;
    return {__fdividef(60 * sixths, fmaxf(chroma, 1)),
            __saturatef(__fdividef(chroma, fmaxf(level, 1))), __fdividef(level, 255)};
}

// Each channel falls short of the value by a share that is a trapezium in the hue, the same at 0 as
// at 360. `channel` is 0, 1 or 2.
PIX_DEVICE uint32_t to_channel(Hsv pixel, int channel) {
    const float sector = pixel.hue * (1.0F / 60);
    const float drop =
        channel == 0 ? 2 - fabsf(sector - 3) : fabsf(sector - 2 * (float)channel) - 1;
    return __float2uint_rn(255 *
                           __saturatef(pixel.value * (1 - pixel.saturation * __saturatef(drop))));
}

} // namespace pix

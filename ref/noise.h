/* Seeded noise by position, so that any thread can make any part of it. */
#ifndef PB_NOISE_H
#define PB_NOISE_H

#include "ref/image.h"

/* Element `index` of the SplitMix64 sequence. */
PB_INLINE uint64_t pb_noise(uint64_t index) {
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

#ifndef __cplusplus
/* Moves each sample at random by up to `reach`, and keeps it within [0, top]. */
void pb_jitter(pb_image image, double reach, double top);
/* For samples that were bytes: gives them all the bits of their type. Each stays nearest to its own
 * level. */
void pb_jitter_levels(pb_image image);
#endif

#endif

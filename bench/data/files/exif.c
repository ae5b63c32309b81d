#include "bench/data/files/exif.h"

#include <string.h>

#include "bench/data/files/codec.h"

enum {
    PREFIX_BYTES = 6,
    TIFF_MAGIC = 42,
    ENTRY_BYTES = 12,
    ORIENTATION_TAG = 0x112,
    LAST_ORIENTATION = 8
};

typedef struct {
    const uint8_t *bytes;
    size_t length;
    bool big_endian;
} tiff;

/* 0 beyond the end. */
static uint32_t field(tiff data, uint64_t at, unsigned bytes) {
    uint32_t value = 0;
    for (unsigned i = 0; i < bytes && at + bytes <= data.length; i++) {
        value = (value << 8) | data.bytes[at + (data.big_endian ? i : bytes - 1 - i)];
    }
    return value;
}

int pb_exif_orientation(const uint8_t *exif, size_t length) {
    const size_t prefix =
        length > PREFIX_BYTES && memcmp(exif, "Exif\0", PREFIX_BYTES) == 0 ? PREFIX_BYTES : 0;
    const tiff data = {length ? exif + prefix : NULL, length - prefix,
                       length && exif[prefix] == 'M'};
    if (field(data, 2, 2) != TIFF_MAGIC) {
        return PB_EXIF_UPRIGHT;
    }
    const uint64_t directory = field(data, 4, 4);
    const uint64_t entries = field(data, directory, 2);
    for (uint64_t i = 0; i < entries; i++) {
        const uint64_t entry = directory + 2 + (i * ENTRY_BYTES);
        const uint32_t value = field(data, entry + 8, 2);
        if (field(data, entry, 2) == ORIENTATION_TAG && value >= 1 && value <= LAST_ORIENTATION) {
            return (int)value;
        }
    }
    return PB_EXIF_UPRIGHT;
}

bool pb_exif_turn(pb_image *image, int orientation, pb_error *error) {
    /* How a shown pixel's place leads to the stored one: the axes are swapped, then mirrored. */
    static const struct {
        bool swap, mirror_x, mirror_y;
    } turns[LAST_ORIENTATION + 1] = {[2] = {false, true, false}, [3] = {false, true, true},
                                     [4] = {false, false, true}, [5] = {true, false, false},
                                     [6] = {true, false, true},  [7] = {true, true, true},
                                     [8] = {true, true, false}};
    if (orientation == PB_EXIF_UPRIGHT) {
        return true;
    }
    const bool swap = turns[orientation].swap;
    const pb_image stored = *image;
    pb_image shown = pb_shape(PB_U8, swap ? stored.height : stored.width,
                              swap ? stored.width : stored.height, stored.channels);
    if (!pb_codec_alloc(&shown, error)) {
        return false;
    }
    const size_t pixel = (size_t)stored.channels;
    for (int y = 0; y < stored.height; y++) {
        const int v = turns[orientation].mirror_y ? stored.height - 1 - y : y;
        for (int x = 0; x < stored.width; x++) {
            const int u = turns[orientation].mirror_x ? stored.width - 1 - x : x;
            memcpy(pb_row_u8(shown, swap ? u : v) + ((size_t)(swap ? v : u) * pixel),
                   pb_row_u8(stored, y) + ((size_t)x * pixel), pixel);
        }
    }
    pb_image_free(image);
    *image = shown;
    return true;
}

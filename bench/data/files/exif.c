/* Cameras store pixels as the sensor lay, and note in Exif data which way is up. */
#include "bench/data/files/codec.h"

#include <string.h>

enum { PREFIX_BYTES = 6, TIFF_MAGIC = 42, BIG_TIFF_MAGIC = 43, LONG_TYPE = 4 };
enum { ORIENTATION_TAG = 0x112, LAST_ORIENTATION = 8 };

typedef struct {
    const uint8_t *bytes;
    size_t length;
    bool big_endian;
} tiff;

/* 0 beyond the end. */
static uint64_t field(tiff data, uint64_t at, unsigned bytes) {
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes && at < data.length && bytes <= data.length - at; i++) {
        value = (value << 8) | data.bytes[at + (data.big_endian ? i : bytes - 1 - i)];
    }
    return value;
}

uint64_t pb_tiff_tag(const uint8_t *bytes, size_t length, unsigned tag, uint64_t absent) {
    const tiff data = {bytes, length, length && bytes[0] == 'M'};
    const bool big = field(data, 2, 2) == BIG_TIFF_MAGIC;
    if (!big && field(data, 2, 2) != TIFF_MAGIC) {
        return absent;
    }
    /* An entry is a tag and a type of 2 bytes each, and a count and a value of one word each. */
    const unsigned word = big ? 8 : 4;
    const unsigned count_bytes = big ? 8 : 2;
    const uint64_t directory = field(data, word, word);
    uint64_t entry = directory + count_bytes;
    for (uint64_t left = field(data, directory, count_bytes); left && entry < length; left--) {
        if (field(data, entry, 2) == tag) {
            return field(data, entry + 4 + word, field(data, entry + 2, 2) == LONG_TYPE ? 4 : 2);
        }
        entry += 4 + (2 * word);
    }
    return absent;
}

int pb_exif_orientation(const uint8_t *exif, size_t length) {
    const size_t prefix =
        length > PREFIX_BYTES && memcmp(exif, "Exif\0", PREFIX_BYTES) == 0 ? PREFIX_BYTES : 0;
    const uint64_t value =
        pb_tiff_tag(length ? exif + prefix : NULL, length - prefix, ORIENTATION_TAG, 0);
    return value >= 1 && value <= LAST_ORIENTATION ? (int)value : PB_EXIF_UPRIGHT;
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
    pb_image shown = pb_shape(stored.type, swap ? stored.height : stored.width,
                              swap ? stored.width : stored.height, stored.channels);
    if (!pb_codec_alloc(&shown, error)) {
        return false;
    }
    const size_t pixel = (size_t)stored.channels * pb_sample_bytes(stored.type);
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

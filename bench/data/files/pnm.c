/* PGM and PPM, binary (P5, P6) and plain (P2, P3). */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bench/data/files/codec.h"

enum { MAX_MAXVAL = 65535, SAFE_BITS = 60, CHUNK_BYTES = 1 << 14 };

typedef struct {
    FILE *stream;
    uint64_t used; /* bytes taken by next_char */
    int last;      /* the character that ended the last number */
    bool plain;
    unsigned maxval;
    pb_error *error;
} reader;

static int next_byte(reader *in) {
    in->used++;
    return getc_unlocked(in->stream);
}

/* A comment reads as the line end that closes it. */
static int next_char(reader *in) {
    int c = next_byte(in);
    if (c == '#') {
        while (c != '\n' && c != '\r' && c != EOF) {
            c = next_byte(in);
        }
    }
    return c;
}

/* Also takes the one blank that ends the number. */
static bool read_number(reader *in, const char *what, uint64_t *value) {
    int c = next_char(in);
    while (isspace(c)) {
        c = next_char(in);
    }
    if (c == EOF) {
        return pb_codec_short_read(in->stream, in->error);
    }
    for (*value = 0; isdigit(c); c = next_char(in)) {
        if (*value >> SAFE_BITS) {
            return pb_fail(in->error, "%s is too large", what);
        }
        *value = (*value * 10) + (uint64_t)(c - '0');
    }
    in->last = c;
    return c == EOF || isspace(c) ||
           pb_fail(in->error, "%s is not a whole number of 0 or more, at byte %" PRIu64, what,
                   in->used);
}

static bool read_magic(reader *in, int *channels) {
    int first = next_byte(in);
    if (first == 0xef && next_byte(in) == 0xbb && next_byte(in) == 0xbf) {
        first = next_byte(in); /* an editor's byte order mark */
    }
    const int kind = first == 'P' ? next_byte(in) : 0;
    in->plain = kind == '2' || kind == '3';
    *channels = kind == '2' || kind == '5' ? 1 : 3;
    return in->plain || kind == '5' || kind == '6' || pb_fail(in->error, "not a PGM or PPM image");
}

static bool read_header(reader *in, pb_image *shape) {
    int channels = 0;
    uint64_t width = 0;
    uint64_t height = 0;
    uint64_t maxval = 0;
    if (!read_magic(in, &channels) || !read_number(in, "the width", &width) ||
        !read_number(in, "the height", &height) || !pb_codec_check_size(width, height, in->error) ||
        !read_number(in, "the maxval", &maxval)) {
        return false;
    }
    if (maxval < 1 || maxval > MAX_MAXVAL) {
        return pb_fail(in->error, "the maxval is %" PRIu64 "; it must be from 1 to %d", maxval,
                       MAX_MAXVAL);
    }
    in->maxval = (unsigned)maxval;
    *shape = pb_shape(maxval > UINT8_MAX ? PB_U16 : PB_U8, (int)width, (int)height, channels);
    return true;
}

static bool store_sample(const reader *in, uint64_t value, void *samples, size_t index) {
    if (value > in->maxval) {
        return pb_fail(in->error, "a sample is %" PRIu64 ", above the maxval of %u", value,
                       in->maxval);
    }
    const bool wide = in->maxval > UINT8_MAX;
    const uint64_t scaled =
        ((value * (wide ? UINT16_MAX : UINT8_MAX)) + (in->maxval / 2)) / in->maxval;
    if (wide) {
        ((uint16_t *)samples)[index] = (uint16_t)scaled;
    } else {
        ((uint8_t *)samples)[index] = (uint8_t)scaled;
    }
    return true;
}

static bool read_plain(reader *in, uint8_t *samples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t value = 0;
        if (!read_number(in, "a sample", &value) || !store_sample(in, value, samples, i)) {
            return false;
        }
    }
    return true;
}

static size_t stored_sample_bytes(const reader *in) {
    return in->maxval > 255 ? 2 : 1;
}

/* Takes the LF of a header that ends in CRLF, and tells whether there was one. By the letter of the
 * format that LF is the first sample, and so it is here if the file has no byte to spare. */
static bool skip_line_feed(reader *in, bool spare) {
    if (in->last != '\r' || !spare) {
        return false;
    }
    const int c = getc(in->stream);
    if (c != '\n') {
        ungetc(c, in->stream);
    }
    return c == '\n';
}

/* Line ends in binary samples. Writing in text mode turns every LF into CRLF. */
typedef struct {
    int previous;
    bool crlf, bare_lf;
} line_ends;

static void note_line_ends(line_ends *seen, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count && !seen->bare_lf; i++) {
        seen->crlf |= bytes[i] == '\n' && seen->previous == '\r';
        seen->bare_lf |= bytes[i] == '\n' && seen->previous != '\r';
        seen->previous = bytes[i];
    }
}

static bool store_chunk(const reader *in, const uint8_t *chunk, size_t count, uint8_t *samples) {
    if (in->maxval == 255) {
        memcpy(samples, chunk, count);
        return true;
    }
    const bool wide = stored_sample_bytes(in) == 2;
    for (size_t i = 0; i < count; i++) {
        const unsigned value = wide ? (256U * chunk[2 * i]) + chunk[(2 * i) + 1] : chunk[i];
        if (!store_sample(in, value, samples, i)) {
            return false;
        }
    }
    return true;
}

static bool read_binary(reader *in, uint8_t *samples, size_t count, bool spare) {
    const size_t bytes = stored_sample_bytes(in);
    line_ends seen = {.bare_lf = !skip_line_feed(in, spare)};
    uint8_t chunk[CHUNK_BYTES];
    for (size_t done = 0; done < count;) {
        const size_t now = count - done < CHUNK_BYTES / bytes ? count - done : CHUNK_BYTES / bytes;
        if (fread(chunk, bytes, now, in->stream) != now) {
            return pb_codec_short_read(in->stream, in->error);
        }
        note_line_ends(&seen, chunk, now * bytes);
        if (!store_chunk(in, chunk, now, samples + (done * bytes))) {
            return false;
        }
        done += now;
    }
    if (seen.crlf && !seen.bare_lf && getc(in->stream) != EOF) {
        return pb_fail(in->error, "the pixels were damaged by a change of line ends to CRLF; write "
                                  "or copy the file in binary mode");
    }
    return true;
}

bool pb_pnm_decode(pb_encoded *source, pb_image *image, pb_error *error) {
    reader in = {.stream = source->stream, .error = error};
    if (!read_header(&in, image)) {
        return false;
    }
    const size_t count = pb_image_bytes(*image) / stored_sample_bytes(&in);
    const uint64_t least =
        in.used + (in.plain ? (2 * count) - 1 : count * stored_sample_bytes(&in));
    if (!pb_codec_check_room(*image, least, source->size, error) || !pb_codec_alloc(image, error)) {
        return false;
    }
    return in.plain ? read_plain(&in, image->data, count)
                    : read_binary(&in, image->data, count, source->size > least);
}

bool pb_pnm_encode(FILE *stream, pb_image image, int channels, pb_error *error) {
    const size_t row_bytes =
        (size_t)image.width * (size_t)channels * pb_sample_bytes(pb_codec_type(image));
    uint8_t *row = malloc(row_bytes);
    if (!row) {
        return pb_fail(error, "not enough memory");
    }
    char header[64];
    snprintf(header, sizeof header, "P%c\n%d %d\n%.0f\n", channels == 1 ? '5' : '6', image.width,
             image.height, pb_types[pb_codec_type(image)].full_scale);
    bool written = pb_codec_put(stream, header, strlen(header), error);
    for (int y = 0; written && y < image.height; y++) {
        pb_codec_pack_row(image, y, channels, row);
        written = pb_codec_put(stream, row, row_bytes, error);
    }
    free(row);
    return written;
}

/* Images in files. Every message names the file and the cause. */
#include "bench/data/files/files.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/data/files/codec.h"

bool pb_image_read(const char *path, pb_image *image, pb_error *error) {
    *image = (pb_image){0};
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return pb_fail(error, "cannot read %s: %s", path, strerror(errno));
    }
    const bool read = pb_decode(stream, image, error);
    fclose(stream);
    if (!read) {
        pb_image_free(image);
        return pb_fail(error, "cannot read %s: %s", path, error->text);
    }
    return true;
}

typedef struct {
    bool (*encode)(FILE *stream, pb_image image, int channels, pb_error *error);
    int channels;
} encoding;

static bool encode_raw(FILE *stream, pb_image image, int channels, pb_error *error) {
    (void)channels;
    for (int plane = 0; plane < image.planes; plane++) {
        const uint8_t *rows = (const uint8_t *)image.data + (image.pitch * image.height * plane);
        for (int y = 0; y < image.height; y++) {
            if (!pb_codec_put(stream, rows + (image.pitch * y), pb_row_bytes(image), error)) {
                return false;
            }
        }
    }
    return true;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool is_viewable(pb_image image, pb_error *error) {
    if (image.batch != 1) {
        return pb_fail(error, "the result is %d images; use .raw", image.batch);
    }
    if (image.order == PB_TABLE) {
        return pb_fail(error, "the result is no image to look at; use .raw");
    }
    return image.channels == 1 || image.channels == 3 || image.channels == 4 ||
           pb_fail(error, "no image has %d channels; use .raw", image.channels);
}

static bool choose_encoding(const char *path, pb_image image, encoding *chosen, pb_error *error) {
    if (has_extension(path, ".raw")) {
        *chosen = (encoding){encode_raw, image.channels};
        return true;
    }
    if (has_extension(path, ".png")) {
        *chosen = (encoding){pb_png_encode, image.channels};
        return is_viewable(image, error) && pb_png_available(error);
    }
    const bool grey = has_extension(path, ".pgm");
    *chosen = (encoding){pb_pnm_encode, grey ? 1 : 3};
    if (!grey && !has_extension(path, ".ppm")) {
        return pb_fail(error, "the name must end in .png, .pgm, .ppm or .raw");
    }
    if (!is_viewable(image, error)) {
        return false;
    }
    if (image.channels == 4) {
        return pb_fail(error, "%s cannot hold 4 channels; use .png or .raw", grey ? "PGM" : "PPM");
    }
    return image.channels <= chosen->channels ||
           pb_fail(error, "PGM cannot hold colour; use .ppm, .png or .raw");
}

static bool cannot_write(const char *path, pb_error *error) {
    return pb_fail(error, "cannot write %s: %s", path, error->text);
}

/* A pipe is not opened, since its reader would take that for the image. A full disk still makes an
 * empty file, so one byte is tried. */
bool pb_image_writable(const char *path, pb_image shape, pb_error *error) {
    encoding chosen;
    struct stat existing;
    pb_draft draft;
    if (!choose_encoding(path, shape, &chosen, error)) {
        return cannot_write(path, error);
    }
    if (stat(path, &existing) == 0 && S_ISFIFO(existing.st_mode)) {
        return true;
    }
    if (!pb_draft_open(path, &draft, error)) {
        return false;
    }
    const bool room =
        !draft.regular || write(draft.descriptor, "", 1) == 1 || pb_draft_failed(&draft, error);
    pb_draft_withdraw(&draft);
    return room;
}

bool pb_image_write(const char *path, pb_image image, pb_error *error) {
    encoding chosen;
    pb_draft draft;
    if (!choose_encoding(path, image, &chosen, error)) {
        return cannot_write(path, error);
    }
    if (!pb_draft_open(path, &draft, error)) {
        return false;
    }
    const int copy = dup(draft.descriptor);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "ab");
    const bool encoded = stream ? chosen.encode(stream, image, chosen.channels, error)
                                : pb_fail(error, "%s", strerror(errno));
    const bool flushed = stream && fclose(stream) == 0;
    if (encoded && flushed) {
        return pb_draft_close(&draft, true, error);
    }
    if (encoded) {
        pb_fail(error, "%s", strerror(errno));
    }
    pb_draft_withdraw(&draft);
    return cannot_write(path, error);
}

const char *pb_image_extension(void) {
    pb_error unused;
    return pb_png_available(&unused) ? ".png" : ".ppm";
}

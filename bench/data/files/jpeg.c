/* JPEG through libjpeg. */
#include "bench/data/files/codec.h"

#ifdef HAVE_JPEG

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>

enum { EXIF_MARKER = JPEG_APP0 + 1, LONGEST_SEGMENT = 0xffff };

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr handlers;
    jmp_buf escape;
    pb_error *error;
} decoder;

static void stop(j_common_ptr jpeg) {
    decoder *self = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    const int code = jpeg->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER) {
        pb_fail(self->error, "the file is truncated: %s", message);
    } else {
        pb_fail(self->error, "the JPEG cannot be decoded: %s", message);
    }
    longjmp(self->escape, 1);
}

/* libjpeg only warns of lost data, and paints the rest grey. So a warning is an error here, except
 * for quirks of real cameras that leave the pixels whole. */
static void judge_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                          code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !harmless) {
        stop(jpeg);
    }
}

/* Huffman coding spends at least a bit on every 8x8 block. Arithmetic coding has no such bound. */
static uint64_t least_bytes(j_decompress_ptr jpeg) {
    const jpeg_component_info *first = jpeg->comp_info;
    return jpeg->arith_code ? 0 : (uint64_t)first->width_in_blocks * first->height_in_blocks / 8;
}

static int orientation_of(j_decompress_ptr jpeg) {
    int orientation = PB_EXIF_UPRIGHT;
    for (jpeg_saved_marker_ptr at = jpeg->marker_list; at && orientation == PB_EXIF_UPRIGHT;
         at = at->next) {
        orientation = pb_exif_orientation(at->data, at->data_length);
    }
    return orientation;
}

/* Without a colour profile. Adobe's programs store 255 for no ink, and mark their files. */
static void inks_to_rgb(const uint8_t *inks, size_t width, bool adobe, uint8_t *rgb) {
    const int flip = adobe ? 0 : 255;
    for (size_t x = 0; x < width; x++) {
        const int light = inks[(4 * x) + 3] ^ flip;
        for (size_t c = 0; c < 3; c++) {
            rgb[(3 * x) + c] = (uint8_t)((((inks[(4 * x) + c] ^ flip) * light) + 127) / 255);
        }
    }
}

static void read_pixels(j_decompress_ptr jpeg, pb_image image) {
    jpeg_start_decompress(jpeg);
    JSAMPARRAY inks = NULL;
    if (jpeg->out_color_space == JCS_CMYK) {
        inks = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, 4 * jpeg->output_width, 1);
    }
    for (int y = 0; y < image.height; y++) {
        JSAMPROW row = pb_row_u8(image, y);
        jpeg_read_scanlines(jpeg, inks ? inks : &row, 1);
        if (inks) {
            inks_to_rgb(inks[0], jpeg->output_width, jpeg->saw_Adobe_marker, row);
        }
    }
    jpeg_finish_decompress(jpeg);
}

static bool read_image(j_decompress_ptr jpeg, uint64_t size, pb_image *image, pb_error *error) {
    jpeg_save_markers(jpeg, EXIF_MARKER, LONGEST_SEGMENT);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_UNKNOWN) {
        return pb_fail(error, "the JPEG has %d components; grey, RGB and CMYK are read",
                       jpeg->num_components);
    }
    if (!pb_codec_check_size(jpeg->image_width, jpeg->image_height, error)) {
        return false;
    }
    *image = pb_shape(PB_U8, (int)jpeg->image_width, (int)jpeg->image_height,
                      jpeg->out_color_space == JCS_GRAYSCALE ? 1 : 3);
    if (!pb_codec_check_room(*image, least_bytes(jpeg), size, error) ||
        !pb_codec_alloc(image, error)) {
        return false;
    }
    const int orientation = orientation_of(jpeg);
    read_pixels(jpeg, *image);
    return pb_exif_turn(image, orientation, error);
}

static bool decode(decoder *self, FILE *stream, uint64_t size, pb_image *image) {
    if (setjmp(self->escape)) {
        return false;
    }
    jpeg_create_decompress(&self->jpeg);
    jpeg_stdio_src(&self->jpeg, stream);
    return read_image(&self->jpeg, size, image, self->error);
}

bool pb_jpeg_decode(pb_encoded *source, pb_image *image, pb_error *error) {
    decoder self = {.error = error};
    self.jpeg.err = jpeg_std_error(&self.handlers);
    self.jpeg.client_data = &self;
    self.handlers.error_exit = stop;
    self.handlers.emit_message = judge_message;
    const bool read = decode(&self, source->stream, source->size, image);
    jpeg_destroy_decompress(&self.jpeg);
    return read;
}

#endif

/* TIFF through libtiff: the first page, as its RGBA interface gives it. */
#include "bench/data/files/codec.h"

#ifdef HAVE_TIFF

#include <tiffio.h>
#include <unistd.h>

#include "bench/data/files/exif.h"

/* libtiff's handlers are global before 4.5. Its first message is the cause. */
static pb_error complaint;

static void note_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    if (!complaint.text[0]) {
        vsnprintf(complaint.text, sizeof complaint.text, format, arguments);
    }
}

static bool refuse(pb_error *error) {
    return pb_fail(error,
                   "the TIFF is truncated, damaged or of a kind that libtiff does not convert: %s",
                   complaint.text);
}

/* libtiff multiplies colours by an alpha that is not yet associated with them. A PNG's are not. */
static bool keep_alpha_apart(TIFF *tiff) {
    uint16_t count = 0;
    const uint16_t *kinds = NULL;
    const uint16_t associated = EXTRASAMPLE_ASSOCALPHA;
    return TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) && count == 1 &&
           TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &associated);
}

/* The best ratios of PackBits, Deflate and LZW are below this. Other methods have no such bound. */
enum { BEST_RATIO = 4096 };

static uint64_t least_bytes(const TIFFRGBAImage *page) {
    const uint64_t samples = page->photometric == PHOTOMETRIC_YCBCR ? 1 : page->samplesperpixel;
    const uint64_t plain = (uint64_t)page->width * page->height * samples * page->bitspersample / 8;
    uint16_t method = COMPRESSION_NONE;
    TIFFGetField(page->tif, TIFFTAG_COMPRESSION, &method);
    const bool bounded = method == COMPRESSION_PACKBITS || method == COMPRESSION_LZW ||
                         method == COMPRESSION_DEFLATE || method == COMPRESSION_ADOBE_DEFLATE;
    return method == COMPRESSION_NONE ? plain : bounded * plain / BEST_RATIO;
}

static bool read_pixels(TIFFRGBAImage *page, pb_source *source, pb_image *image, pb_error *error) {
    if (!pb_codec_check_size(page->width, page->height, error)) {
        return false;
    }
    *image = pb_shape(PB_U8, (int)page->width, (int)page->height, 4);
    if (!pb_codec_check_room(*image, least_bytes(page), source->size, error) ||
        !pb_codec_alloc(image, error)) {
        return false;
    }
    source->deep = page->bitspersample > 8;
    page->req_orientation = page->orientation; /* It would flip rows, but never turn them. */
    return TIFFRGBAImageGet(page, image->data, page->width, page->height) || refuse(error);
}

static bool read_page(TIFF *tiff, pb_source *source, pb_image *image, pb_error *error) {
    uint16_t kind = SAMPLEFORMAT_UINT;
    TIFFGetField(tiff, TIFFTAG_SAMPLEFORMAT, &kind);
    if (kind != SAMPLEFORMAT_UINT && kind != SAMPLEFORMAT_VOID) {
        return pb_fail(error, "the TIFF has signed or floating-point samples, whose range of "
                              "brightness is not known; save it with 8 or 16 unsigned bits");
    }
    TIFFRGBAImage page;
    const bool alpha = keep_alpha_apart(tiff);
    if (!TIFFRGBAImageBegin(&page, tiff, 1, complaint.text)) {
        return refuse(error);
    }
    const bool grey = page.photometric <= PHOTOMETRIC_MINISBLACK;
    const bool read = read_pixels(&page, source, image, error);
    TIFFRGBAImageEnd(&page);
    if (read && !alpha) {
        pb_codec_narrow(image, grey ? 1 : 3);
    }
    return read && pb_exif_turn(image, page.orientation, error);
}

bool pb_tiff_decode(pb_source *source, pb_image *image, pb_error *error) {
    complaint.text[0] = '\0';
    TIFFSetErrorHandler(note_error);
    TIFFSetWarningHandler(NULL);
    lseek(fileno(source->stream), 0, SEEK_SET);
    TIFF *tiff = TIFFFdOpen(fileno(source->stream), "the file", "rm");
    if (!tiff) {
        return refuse(error);
    }
    const bool read = read_page(tiff, source, image, error);
    TIFFCleanup(tiff);
    return read;
}

#endif

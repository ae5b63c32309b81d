/* Tells image formats apart by their first bytes. */
#include "bench/data/files/codec.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef HAVE_PNG
#define pb_png_decode NULL
#endif
#ifndef HAVE_JPEG
#define pb_jpeg_decode NULL
#endif
#ifndef HAVE_VIPS
#define pb_tiff_decode NULL
#define pb_webp_decode NULL
#define pb_bmp_decode NULL
#endif

enum { HEAD_BYTES = 12, MOST_SIGNATURES = 5 };

typedef struct {
    const char *name;
    const char *signatures[MOST_SIGNATURES]; /* ? stands for any byte */
    bool (*decode)(pb_encoded *source, pb_image *image, pb_error *error);
    const char *library;
    bool seeks;
    bool copied; /* ImageMagick opens a file by name, and reads meaning into names */
} format;

static const format formats[] = {
    {"PNG", {"\x89PNG"}, .decode = pb_png_decode, .library = "libpng"},
    {"JPEG", {"\xff\xd8"}, .decode = pb_jpeg_decode, .library = "libjpeg"},
    {"TIFF",
     {"II*", "MM?*", "II+", "MM?+"},
     .decode = pb_tiff_decode,
     .library = "libvips",
     .seeks = true},
    {"WebP", {"RIFF????WEBP"}, .decode = pb_webp_decode, .library = "libvips", .seeks = true},
    {"BMP", {"BM"}, .decode = pb_bmp_decode, .library = "libvips", .copied = true},
    {"PGM, PPM", {"P2", "P3", "P5", "P6", "\xef\xbb\xbfP"}, .decode = pb_pnm_decode},
    {"PBM", .signatures = {"P1", "P4"}},
    {"PAM", .signatures = {"P7"}},
    {"PFM", .signatures = {"PF", "Pf"}},
    {"GIF", .signatures = {"GIF8"}},
    {"AVIF", .signatures = {"????ftypavi"}},
    {"HEIF", .signatures = {"????ftyphe", "????ftypmif1"}},
    {"video", .signatures = {"????ftyp", "RIFF????AVI", "\x1a\x45\xdf\xa3"}},
    {"JPEG XL", .signatures = {"\xff\x0a", "????JXL "}},
    {"JPEG 2000", .signatures = {"\xff\x4f\xff\x51", "????jP  "}},
    {"OpenEXR", .signatures = {"v/1\x01"}},
    {"Radiance HDR", .signatures = {"#?RADIANCE", "#?RGBE"}},
    {"Photoshop", .signatures = {"8BPS"}},
    {"QOI", .signatures = {"qoif"}},
    {"NumPy", .signatures = {"\x93NUMPY"}},
    {"PDF", .signatures = {"%PDF"}},
    {"SVG, HTML or XML", .signatures = {"<"}},
    {"ZIP or gzip", .signatures = {"PK\x03", "\x1f\x8b"}},
};
enum { FORMATS = sizeof formats / sizeof *formats };

/* A file that ends inside the signature matches it, and is then refused as truncated. */
static bool matches(const char *signature, const char *head, size_t length) {
    bool same = signature && (signature[0] != '?' || length == HEAD_BYTES);
    for (size_t i = 0; same && i < length && signature[i]; i++) {
        same = signature[i] == '?' || signature[i] == head[i];
    }
    return same;
}

static const format *identify(const char *head, size_t length) {
    for (int i = 0; i < FORMATS * MOST_SIGNATURES; i++) {
        const format *each = &formats[i / MOST_SIGNATURES];
        if (matches(each->signatures[i % MOST_SIGNATURES], head, length)) {
            return each;
        }
    }
    return NULL;
}

static bool refuse(const format *found, pb_error *error) {
    if (!found) {
        pb_set_error(error, "its format is not known; convert it to one of");
    } else if (found->library) {
        pb_set_error(error,
                     "%s needs %s, which this build lacks; run `make setup` and build again, or "
                     "convert it to one of",
                     found->name, found->library);
    } else {
        pb_set_error(error, "%s files are not read; convert it to one of", found->name);
    }
    const char *joint = "";
    for (int i = 0; i < FORMATS; i++) {
        if (formats[i].decode) {
            pb_set_error(error, "%s%s %s", error->text, joint, formats[i].name);
            joint = ",";
        }
    }
    return false;
}

static bool decode_copy(const format *found, pb_encoded *source, pb_image *image, pb_error *error) {
    FILE *pipe = source->stream;
    const char *folder = getenv("TMPDIR");
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/pixbench-XXXXXX", folder && *folder ? folder : "/tmp");
    const int file = mkstemp(name);
    source->stream = file < 0 ? NULL : fdopen(file, "w+b");
    source->copy = name;
    source->size = 0;
    bool copied = source->stream || pb_fail(error, "%s", strerror(errno));
    while (copied && !feof(pipe) && !ferror(pipe)) {
        char chunk[BUFSIZ];
        const size_t count = fread(chunk, 1, sizeof chunk, pipe);
        copied = pb_codec_put(source->stream, chunk, count, error);
        source->size += count;
    }
    copied = copied &&
             (fseek(source->stream, 0, SEEK_SET) == 0 || pb_fail(error, "%s", strerror(errno)));
    const bool read = copied ? found->decode(source, image, error)
                             : pb_fail(error, "cannot copy it to %s: %s", name, error->text);
    source->copy = NULL;
    if (file >= 0) {
        unlink(name);
    }
    if (source->stream) {
        fclose(source->stream);
    }
    return read;
}

bool pb_decode(FILE *stream, pb_image *image, pb_error *error) {
    struct stat file;
    const bool regular = fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode);
    char head[HEAD_BYTES];
    const size_t length = fread(head, 1, sizeof head, stream);
    if (length == 0 || ferror(stream)) {
        return pb_fail(error, "%s", ferror(stream) ? strerror(errno) : "the file is empty");
    }
    /* A pipe cannot be rewound, but glibc and musl take back what is still in the buffer. */
    for (size_t i = length; i > 0; i--) {
        ungetc((unsigned char)head[i - 1], stream);
    }
    const format *found = identify(head, length);
    if (!found || !found->decode) {
        return refuse(found, error);
    }
    pb_encoded source = {stream, regular ? (uint64_t)file.st_size : PB_SIZE_UNKNOWN, NULL};
    return found->copied || (found->seeks && !regular) ? decode_copy(found, &source, image, error)
                                                       : found->decode(&source, image, error);
}

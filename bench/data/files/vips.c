/* TIFF, WebP and BMP through libvips. It brings a hundred libraries, some of which PyTorch has in
 * other versions, so it is opened only when a file needs it. Each format goes to its own loader by
 * name: left to choose, libvips would also run PDF, SVG and all of ImageMagick's decoders. */
#include "bench/data/files/codec.h"

#ifdef HAVE_VIPS

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* What is used of the ABI of libvips.so.42 and GLib. Images and regions are opaque. */
enum { OLDEST_MINOR = 12, ACCESS_SEQUENTIAL = 1, FAIL_ON_ERROR = 2, LOG_WARNINGS_AND_BELOW = 0xf0 };
enum { FORMAT_UCHAR = 0, FORMAT_USHORT = 2, FORMAT_FLOAT = 6 };
enum { SPACE_B_W = 1, SPACE_LAB = 13, SPACE_CMYK = 15, SPACE_LABQ = 16, SPACE_LABS = 21 };
enum { SPACE_SRGB = 22, SPACE_RGB16 = 25, SPACE_GREY16 = 26 };
typedef void log_function(const char *domain, int level, const char *message, void *user);

#define FUNCTIONS(F)                                                                               \
    F(int, vips_version, int part)                                                                 \
    F(int, vips_init, const char *program)                                                         \
    F(void, vips_cache_set_max, int operations)                                                    \
    F(size_t, vips_type_find, const char *base, const char *name)                                  \
    F(int, vips_call, const char *operation, ...)                                                  \
    F(const char *, vips_error_buffer, void)                                                       \
    F(void, vips_error_clear, void)                                                                \
    F(int, vips_image_get_width, const void *image)                                                \
    F(int, vips_image_get_height, const void *image)                                               \
    F(int, vips_image_get_bands, const void *image)                                                \
    F(int, vips_image_get_format, const void *image)                                               \
    F(int, vips_image_get_interpretation, const void *image)                                       \
    F(int, vips_image_get_n_pages, void *image)                                                    \
    F(int, vips_image_get_orientation, void *image)                                                \
    F(void *, vips_region_new, void *image)                                                        \
    F(void *, vips_region_fetch, void *region, int x, int y, int width, int height, size_t *bytes) \
    F(unsigned, g_log_set_handler, const char *domain, int levels, log_function *log, void *user)  \
    F(void, g_object_unref, void *object)                                                          \
    F(void, g_free, void *memory)

#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
#define FIND(result, name, ...) found = found && (*(void **)&(name) = dlsym(library, #name));
FUNCTIONS(DECLARE)

static void ignore(const char *domain, int level, const char *message, void *user) {
    (void)domain, (void)level, (void)message, (void)user;
}

static bool find_functions(void *library) {
    bool found = true;
    FUNCTIONS(FIND)
    return found;
}

static bool start(pb_error *error) {
    static bool started;
    if (started) {
        return true;
    }
    void *library = dlopen("libvips.so.42", RTLD_NOW);
    if (!library) {
        return pb_fail(error, "libvips cannot be loaded: %s", dlerror());
    }
    if (!find_functions(library) || (vips_version(0) == 8 && vips_version(1) < OLDEST_MINOR)) {
        return pb_fail(error, "libvips is older than 8.%d; convert it to PNG", OLDEST_MINOR);
    }
    g_log_set_handler("VIPS", LOG_WARNINGS_AND_BELOW, ignore, NULL);
    if (vips_init("pixbench") != 0) {
        return pb_fail(error, "libvips cannot start: %s", vips_error_buffer());
    }
    vips_cache_set_max(0); /* It knows a file by its name, and descriptors are reused. */
    started = true;
    return true;
}

typedef struct {
    const char *name, *loader;
    bool grey_as_colour;
} format;

/* The first line of what libvips says is the cause, but some of them need plain words. */
static bool refuse(const format *kind, pb_error *error) {
    static const char truncated[] = "the file is truncated";
    static const char limited[] = "libvips reads BMP through ImageMagick, whose policy.xml does "
                                  "not allow this one; convert it to PNG";
    static const char *const meanings[][2] = {
        {"Read error", truncated},    {"bad seek", truncated},
        {"not read TIFF", truncated}, {"exceeds limit", limited},
        {"security policy", limited}, {"cache resources exhausted", limited}};
    const char *said = vips_error_buffer();
    for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++) {
        if (strstr(said, meanings[i][0])) {
            return pb_fail(error, "%s", meanings[i][1]);
        }
    }
    /* ImageMagick goes on with the copy's name and a line of its source. */
    return pb_fail(error, "libvips cannot decode this %s: %.*s", kind->name,
                   (int)strcspn(said, "`\n"), said);
}

typedef struct {
    int bands;
    int colours; /* the first bands: 1 for grey, 3 for RGB, 4 for CMYK */
} layout;

static void convert_row(layout stored, const void *row, pb_image image, int y) {
    const double white = pb_types[image.type].full_scale;
    for (size_t x = 0; x < (size_t)image.width; x++) {
        const size_t first = x * (size_t)stored.bands;
        for (int c = 0; c < image.channels; c++) {
            double value = pb_get_sample(image.type, row,
                                         first + (c == 3 ? stored.colours : c % stored.colours));
            if (stored.colours == 4 && c < 3) {
                value =
                    (white - value) * (white - pb_get_sample(image.type, row, first + 3)) / white;
            }
            pb_set_sample(image.type, pb_row_u8(image, y), (x * image.channels) + c, value);
        }
    }
}

/* Row by row on this thread. Memory is taken once the file has given its first row. */
static bool read_rows(const format *kind, void *from, layout stored, pb_image *image,
                      pb_error *error) {
    void *region = vips_region_new(from);
    bool read = region || refuse(kind, error);
    for (int y = 0; read && y < image->height; y++) {
        void *row = vips_region_fetch(region, 0, y, image->width, 1, &(size_t){0});
        /* Some releases only note an error of libtiff's, and give rows of zeros. */
        read = (row && !*vips_error_buffer()) ? y > 0 || pb_codec_alloc(image, error)
                                              : refuse(kind, error);
        if (read) {
            convert_row(stored, row, *image, y);
        }
        g_free(row);
    }
    if (region) {
        g_object_unref(region);
    }
    return read;
}

static void narrow_grey(pb_image *image) {
    uint8_t *bytes = image->data;
    const size_t pixels = (size_t)image->width * (size_t)image->height;
    for (size_t i = 0; i < 3 * pixels; i += 3) {
        if (bytes[i] != bytes[i + 1] || bytes[i] != bytes[i + 2]) {
            return;
        }
    }
    for (size_t i = 0; i < pixels; i++) {
        bytes[i] = bytes[3 * i];
    }
    image->channels = 1;
    image->pitch = pb_row_bytes(*image);
}

static bool read_image(const format *kind, void *from, pb_image *image, pb_error *error) {
    const int width = vips_image_get_width(from);
    const int height = vips_image_get_height(from);
    const int type = vips_image_get_format(from);
    const int space = vips_image_get_interpretation(from);
    if (!pb_codec_check_size((uint64_t)width, (uint64_t)height, error)) {
        return false;
    }
    if (type != FORMAT_UCHAR && type != FORMAT_USHORT && type != FORMAT_FLOAT) {
        return pb_fail(
            error,
            "the %s has signed, 32-bit or 64-bit samples, whose range of "
            "brightness is not known; save it with 8 or 16 unsigned bits, or as 32-bit floats",
            kind->name);
    }
    layout stored = {vips_image_get_bands(from), 3};
    if (space == SPACE_B_W || space == SPACE_GREY16 || stored.bands < 3) {
        stored.colours = 1;
    } else if (space == SPACE_CMYK && stored.bands >= 4) {
        stored.colours = 4;
    }
    const int opaque = stored.colours == 1 ? 1 : 3;
    *image = pb_shape(type == FORMAT_FLOAT    ? PB_F32
                      : type == FORMAT_USHORT ? PB_U16
                                              : PB_U8,
                      width, height, stored.bands == stored.colours + 1 ? 4 : opaque);
    vips_error_clear();
    if (!read_rows(kind, from, stored, image, error)) {
        return false;
    }
    if (kind->grey_as_colour && image->channels == 3 && image->type == PB_U8) {
        narrow_grey(image);
    }
    return pb_exif_turn(image, vips_image_get_orientation(from), error);
}

static bool decode(const format *kind, pb_encoded *source, pb_image *image, pb_error *error) {
    if (!start(error)) {
        return false;
    }
    if (!vips_type_find("VipsOperation", kind->loader)) {
        return pb_fail(error,
                       "%s needs libvips's module for %s, which is not installed; add it, or "
                       "convert the file to PNG",
                       kind->name, kind->loader);
    }
    /* The user's name for the file may hold what passes for options. BMP: holds ImageMagick to one
     * decoder. */
    char name[sizeof "BMP:" + PATH_MAX];
    if (strcmp(kind->name, "BMP") == 0) {
        snprintf(name, sizeof name, "BMP:%s", source->copy);
    } else {
        snprintf(name, sizeof name, "/proc/self/fd/%d", fileno(source->stream));
    }
    void *loaded = NULL;
    void *rgb = NULL;
    vips_error_clear();
    if (vips_call(kind->loader, name, &loaded, "access", ACCESS_SEQUENTIAL, "fail_on",
                  FAIL_ON_ERROR, NULL) != 0) {
        return refuse(kind, error);
    }
    const int space = vips_image_get_interpretation(loaded);
    bool read = false;
    if (strcmp(kind->name, "WebP") == 0 && vips_image_get_n_pages(loaded) > 1) {
        pb_set_error(error, "the WebP is an animation; save one frame of it");
    } else if (space != SPACE_LAB && space != SPACE_LABQ && space != SPACE_LABS) {
        read = read_image(kind, loaded, image, error);
    } else if (vips_call("colourspace", loaded, &rgb,
                         space == SPACE_LABQ ? SPACE_SRGB : SPACE_RGB16, NULL) == 0) {
        read = read_image(kind, rgb, image, error);
        g_object_unref(rgb);
    } else {
        refuse(kind, error);
    }
    g_object_unref(loaded);
    return read;
}

/* A little-endian field of the file; 0 beyond its end. */
static uint32_t field(const pb_encoded *source, off_t at, size_t bytes) {
    uint32_t value = 0;
    return pread(fileno(source->stream), &value, bytes, at) == (ssize_t)bytes ? value : 0;
}

/* Each tile takes some bytes of the file. libvips would try them all, which can take hours. */
static bool check_tiles(const uint8_t *file, size_t size, pb_error *error) {
    enum { WIDTH = 256, HEIGHT = 257, TILE_WIDTH = 322, TILE_HEIGHT = 323, LEAST_TILE_BYTES = 4 };
    const uint64_t width = pb_tiff_tag(file, size, WIDTH, 1);
    const uint64_t height = pb_tiff_tag(file, size, HEIGHT, 1);
    const uint64_t across = pb_tiff_tag(file, size, TILE_WIDTH, 0);
    const uint64_t down = pb_tiff_tag(file, size, TILE_HEIGHT, 0);
    const uint64_t tiles =
        across && down ? (width + across - 1) / across * ((height + down - 1) / down) : 0;
    return !tiles || (pb_codec_check_size(width, height, error) &&
                      pb_codec_check_room(pb_shape(PB_U8, (int)width, (int)height, 1),
                                          tiles * LEAST_TILE_BYTES, size, error));
}

/* libvips gives wrong pixels, and no error, for what is refused here. */
static bool check_colours(const uint8_t *file, size_t size, pb_error *error) {
    enum { COMPRESSION = 259, PHOTOMETRIC = 262, SAMPLES = 277, PLANAR = 284 };
    enum { RGB = 2, PALETTE = 3, CMYK = 5, YCBCR = 6, LAB = 8, JPEG = 7, SEPARATE = 2 };
    const uint64_t colours = pb_tiff_tag(file, size, PHOTOMETRIC, RGB);
    if (colours == YCBCR && pb_tiff_tag(file, size, COMPRESSION, 0) != JPEG) {
        return pb_fail(error, "the TIFF holds YCbCr, which is read only under JPEG compression; "
                              "save it as RGB");
    }
    if (colours > PALETTE && colours != CMYK && colours != YCBCR && colours != LAB) {
        return pb_fail(error,
                       "the TIFF has photometric interpretation %u, which is not read; "
                       "save it as RGB or grey",
                       (unsigned)colours);
    }
    return colours == RGB || colours == CMYK || pb_tiff_tag(file, size, SAMPLES, 1) == 1 ||
           pb_tiff_tag(file, size, PLANAR, 0) != SEPARATE ||
           pb_fail(error, "the TIFF has separate planes, which are read only for RGB and CMYK; "
                          "save it interleaved");
}

bool pb_tiff_decode(pb_encoded *source, pb_image *image, pb_error *error) {
    void *file = mmap(NULL, source->size, PROT_READ, MAP_PRIVATE, fileno(source->stream), 0);
    if (file == MAP_FAILED) {
        return pb_fail(error, "%s", strerror(errno));
    }
    const bool readable =
        check_tiles(file, source->size, error) && check_colours(file, source->size, error);
    munmap(file, source->size);
    return readable && decode(&(format){"TIFF", "tiffload", false}, source, image, error);
}

bool pb_webp_decode(pb_encoded *source, pb_image *image, pb_error *error) {
    if (source->size < (uint64_t)field(source, 4, 4) + 8) {
        return pb_codec_short_read(source->stream, error);
    }
    return decode(&(format){"WebP", "webpload", true}, source, image, error);
}

/* ImageMagick decodes a whole image before it tells the size, so the header is checked here. */
bool pb_bmp_decode(pb_encoded *source, pb_image *image, pb_error *error) {
    enum { INFO = 14, OS2_INFO_BYTES = 12, RLE8 = 1, RLE4 = 2, JPEG = 4, PNG = 5 };
    enum { LONGEST_RUN = 255 };
    const uint64_t info_bytes = field(source, INFO, 4);
    if (source->size < INFO + OS2_INFO_BYTES || source->size < INFO + info_bytes) {
        return pb_codec_short_read(source->stream, error);
    }
    const bool os2 = info_bytes == OS2_INFO_BYTES;
    const uint32_t width = field(source, 18, os2 ? 2 : 4);
    const uint32_t rows = os2 ? field(source, 20, 2) : field(source, 22, 4);
    const uint32_t height = rows > INT32_MAX ? -rows : rows; /* negative: the top row is first */
    const uint64_t bits = field(source, os2 ? 24 : 28, 2);
    const uint32_t method = os2 ? 0 : field(source, 30, 4);
    if (method == JPEG || method == PNG) {
        return pb_fail(error, "the BMP wraps a %s file; save it as that",
                       method == PNG ? "PNG" : "JPEG");
    }
    if (!pb_codec_check_size(width, height, error)) {
        return false;
    }
    const uint64_t least = field(source, 10, 4) + (method == RLE8 || method == RLE4
                                                       ? (uint64_t)width * height / LONGEST_RUN * 2
                                                       : ((width * bits) + 31) / 32 * 4 * height);
    const uint64_t stated = field(source, 2, 4);
    if (source->size < stated) {
        return pb_fail(
            error, "the file is truncated: its header says %" PRIu64 " bytes, and it has %" PRIu64,
            stated, source->size);
    }
    return pb_codec_check_room(pb_shape(PB_U8, (int)width, (int)height, 1), least, source->size,
                               error) &&
           decode(&(format){"BMP", "magickload", true}, source, image, error);
}

#endif

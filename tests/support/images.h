/* Assertions about image files, for tests in a scratch folder. */
#ifndef PB_TEST_IMAGES_H
#define PB_TEST_IMAGES_H

#include "ref/image.h"
#include "tests/support/scratch.h"

/* The caller frees these two. */
pb_image random_image(int width, int height, int channels);
pb_image read_image(const char *path);

/* Every sample is within `margin` of the one in `want`. */
void assert_reads_as(const char *path, pb_image want, int margin);
/* The message names the file and the cause. */
void assert_unreadable(const char *path, const char *cause);

/* Every beginning of the file that is at least `least` bytes long is refused as truncated. */
void assert_truncation_is_refused(const char *path, size_t least);
/* With random bytes changed, the file is read or refused, and the sanitizers stay quiet. */
void assert_damage_is_survived(const char *path);

#endif

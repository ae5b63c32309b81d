#include "bench/data/files/files.h"
#include "tests/support/scratch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static pb_error error;

static void begin(const char *path, const char *text, pb_draft *file) {
    if (!pb_draft_open(path, file, &error)) {
        fail_msg("%s", error.text);
    }
    assert_int_equal(write(file->descriptor, text, strlen(text)), strlen(text));
}

static void replace(const char *path, const char *text) {
    pb_draft file;
    begin(path, text, &file);
    assert_true(pb_draft_close(&file, true, &error));
}

static bool is_writable(const char *path) {
    return pb_image_writable(path, pb_shape(PB_U8, 1, 1, 1), &error);
}

static mode_t mode_of(const char *path) {
    struct stat entry;
    assert_int_equal(lstat(path, &entry), 0);
    return entry.st_mode;
}

static void the_old_file_stays_until_the_commit(void **state) {
    (void)state;
    write_text("out.raw", "old");
    pb_draft file;
    begin("out.raw", "new", &file);
    assert_string_equal(read_file("out.raw").bytes, "old");
    assert_true(pb_draft_close(&file, true, &error));
    assert_string_equal(read_file("out.raw").bytes, "new");
    assert_int_equal(count_files("."), 1);
}

static void abandoning_and_asking_leave_nothing(void **state) {
    (void)state;
    write_text("out.raw", "old");
    pb_draft file;
    begin("out.raw", "new", &file);
    pb_draft_withdraw(&file);
    assert_true(is_writable("out.raw"));
    assert_true(is_writable("other.raw"));
    assert_string_equal(read_file("out.raw").bytes, "old");
    assert_int_equal(count_files("."), 1);
}

static void two_writers_do_not_mix(void **state) {
    (void)state;
    pb_draft first;
    pb_draft second;
    begin("out.raw", "the first", &first);
    assert_false(pb_draft_open("out.raw", &second, &error));
    assert_contains(error.text, "another run is writing it");
    assert_true(pb_draft_close(&first, true, &error));
    assert_string_equal(read_file("out.raw").bytes, "the first");
}

static void permissions_are_kept_or_follow_the_umask(void **state) {
    (void)state;
    const mode_t before = umask(027);
    replace("out.raw", "one");
    umask(before);
    assert_int_equal(mode_of("out.raw") & 0777, 0640);
    assert_int_equal(chmod("out.raw", 0604), 0);
    replace("out.raw", "two");
    assert_int_equal(mode_of("out.raw") & 0777, 0604);
}

static void links_are_followed_and_kept(void **state) {
    (void)state;
    assert_int_equal(mkdir("folder", 0700), 0);
    assert_int_equal(symlink("folder/link", "out.raw"), 0);
    assert_int_equal(symlink("target", "folder/link"), 0);
    replace("out.raw", "made");
    replace("out.raw", "replaced");
    assert_string_equal(read_file("folder/target").bytes, "replaced");
    assert_true(S_ISLNK(mode_of("out.raw")) && S_ISLNK(mode_of("folder/link")));
}

static void a_pipe_is_written_in_place(void **state) {
    (void)state;
    assert_int_equal(mkfifo("pipe.raw", 0600), 0);
    assert_true(is_writable("pipe.raw"));
    const int reader = open("pipe.raw", O_RDONLY | O_NONBLOCK);
    replace("pipe.raw", "text");
    char got[8] = "";
    assert_int_equal(read(reader, got, sizeof got), 4);
    assert_string_equal(got, "text");
    assert_true(S_ISFIFO(mode_of("pipe.raw")));
    close(reader);
}

static void assert_impossible(const char *path, const char *cause) {
    assert_false(is_writable(path));
    assert_contains(error.text, path);
    assert_contains(error.text, cause);
}

static void bad_paths_are_refused(void **state) {
    (void)state;
    write_text("file", "");
    assert_int_equal(symlink("loop.raw", "loop.raw"), 0);
    assert_int_equal(mkdir("folder.raw", 0700), 0);
    assert_impossible("folder.raw", "Is a directory");
    assert_impossible("file/out.raw", "Not a directory");
    assert_impossible("loop.raw", "symbolic links");
    assert_int_equal(count_files("."), 3);
}

static void a_read_only_file_is_refused(void **state) {
    (void)state;
    write_text("out.raw", "old");
    assert_int_equal(chmod("out.raw", 0400), 0);
    /* Root may write any file. */
    assert_int_equal(is_writable("out.raw"), geteuid() == 0);
}

static void a_full_disk_is_found_early_and_loses_nothing(void **state) {
    (void)state;
    write_text("out.raw", "old");
    limit_file_size(0);
    assert_impossible("out.raw", "File too large");
    pb_image pixel = pb_shape(PB_U8, 1, 1, 1);
    pixel.data = (uint8_t[]){7};
    assert_false(pb_image_write("out.raw", pixel, &error));
    assert_contains(error.text, "cannot write out.raw: File too large");
    assert_string_equal(read_file("out.raw").bytes, "old");
    assert_int_equal(count_files("."), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_old_file_stays_until_the_commit),
        SCRATCH_TEST(abandoning_and_asking_leave_nothing),
        SCRATCH_TEST(two_writers_do_not_mix),
        SCRATCH_TEST(permissions_are_kept_or_follow_the_umask),
        SCRATCH_TEST(links_are_followed_and_kept),
        SCRATCH_TEST(a_pipe_is_written_in_place),
        SCRATCH_TEST(bad_paths_are_refused),
        SCRATCH_TEST(a_read_only_file_is_refused),
        SCRATCH_TEST(a_full_disk_is_found_early_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Command lines that a POSIX shell reads back as the same words, and text that may be published. */
#include "bench/report/rows.h"

#include <stdlib.h>
#include <string.h>

void pb_print_word(FILE *to, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "_-+=,./:@%";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, to);
        return;
    }
    fputc('\'', to);
    for (; *word; word++) {
        if (*word == '\'') {
            fputs("'\\''", to);
        } else {
            fputc(*word, to);
        }
    }
    fputc('\'', to);
}

static const char *without_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The part of a flag's value to keep. Any value with a slash is a path, but for the ways. */
static const char *stored_value(const char *flag, const char *value) {
    if (strncmp(flag, "--diagnosis", strlen("--diagnosis")) == 0) {
        return ".";
    }
    return strncmp(flag, "--ways", strlen("--ways")) == 0 ? value : without_folder(value);
}

char *pb_join_words(int count, char *const *words) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) {
        return NULL;
    }
    const char *flag = "";
    for (int i = 0; i < count; i++) {
        const char *value = words[i];
        fputs(i ? " " : "", stream);
        if (strncmp(value, "--", 2) == 0) {
            const char *equals = strchr(value, '=');
            flag = value;
            value = equals ? equals + 1 : NULL;
            fprintf(stream, "%.*s", (int)strcspn(flag, "=") + (equals != NULL), flag);
        }
        if (value) {
            pb_print_word(stream, stored_value(flag, value));
            flag = "";
        }
    }
    if (fclose(stream) != 0) {
        free(text);
        return NULL;
    }
    return text;
}

/* The length of the folder that `word` starts with. An absolute path ends at one of `ends`. */
static size_t folder_length(const char *word, const char *ends, const char *const *paths,
                            int count) {
    size_t length = word[0] == '/' ? strcspn(word, ends) : 0;
    while (length > 0 && word[length - 1] != '/') {
        length--;
    }
    length = length > 2 ? length : 0; /* A division, as in a line of a traceback. */
    for (int i = 0; i < count; i++) {
        const size_t known = paths[i] ? (size_t)(without_folder(paths[i]) - paths[i]) : 0;
        length = known > length && strncmp(word, paths[i], known) == 0 ? known : length;
    }
    return length;
}

void pb_drop_folders(char *text, const char *const *paths, int count) {
    char *to = text;
    char before = ' ';
    for (const char *from = text; *from;) {
        if (strchr("\"'", before)) {
            from += folder_length(from, (const char[]){before, '\n', '\0'}, paths, count);
        } else if (strchr(" \t\n=([<`", before)) {
            from += folder_length(from, " \t\n", paths, count);
        }
        if (*from) {
            *to++ = before = *from++;
        }
    }
    *to = '\0';
}

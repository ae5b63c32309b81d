/* Command lines that a POSIX shell reads back as the same words, and text that may be published. */
#ifndef PB_QUOTING_H
#define PB_QUOTING_H

#include <stdio.h>

void pb_print_word(FILE *to, const char *word);

/* The command as rows store it, with no folder in any path. To be freed. NULL: out of memory. */
char *pb_join_words(int count, char *const *words);

/* Cuts from a message the folders of absolute paths, and those of `paths`, which may hold NULLs. */
void pb_drop_folders(char *text, const char *const *paths, int count);

#endif

/* Command lines that a POSIX shell reads back as the same words. */
#ifndef PB_QUOTING_H
#define PB_QUOTING_H

#include <stdio.h>

void pb_print_word(FILE *to, const char *word);

/* To be freed. NULL: out of memory. */
char *pb_join_words(int count, char *const *words);

#endif

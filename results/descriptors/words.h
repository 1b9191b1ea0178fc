/* Lists of words with spaces between, which is how tables name strategies and choices. */
#ifndef HR_DESCRIPTORS_WORDS_H
#define HR_DESCRIPTORS_WORDS_H

#include <stdbool.h>

typedef struct hr_word {
    char text[64];
} hr_word;

/* Copies the first word of `*words`, which may be NULL, and steps past it. */
bool hr_words_next(const char **words, hr_word *word);

/* The position of `wanted`, or -1. */
int hr_words_find(const char *words, const char *wanted);

static inline bool hr_words_have(const char *words, const char *wanted) {
    return hr_words_find(words, wanted) >= 0;
}

#endif

#include "words.h"

#include <stdio.h>
#include <string.h>

bool hr_words_next(const char **words, hr_word *word) {
    if (!*words) {
        return false;
    }
    *words += strspn(*words, " ");
    size_t length = strcspn(*words, " ");
    snprintf(word->text, sizeof word->text, "%.*s", (int)length, *words);
    *words += length;
    return length > 0;
}

int hr_words_find(const char *words, const char *wanted) {
    hr_word word;
    for (int position = 0; hr_words_next(&words, &word); position++) {
        if (strcmp(word.text, wanted) == 0) {
            return position;
        }
    }
    return -1;
}

#include "arguments.h"

#include <ctype.h>
#include <errno.h>
#include <heaprig/bench.h>
#include <stdlib.h>
#include <string.h>

const char *hr_argument(char *const *arguments, const char *name) {
    size_t length = strlen(name);
    for (; *arguments; arguments++) {
        if (strncmp(*arguments, name, length) == 0 && (*arguments)[length] == '=') {
            return *arguments + length + 1;
        }
    }
    return NULL;
}

uint64_t hr_argument_parse_number(const char *name, const char *text) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno) {
        hr_bench_fail("%s=%s: give a whole number with no unit", name, text);
    }
    return number;
}

uint64_t hr_argument_number(char *const *arguments, const char *name) {
    const char *text = hr_argument(arguments, name);
    return text ? hr_argument_parse_number(name, text) : 0;
}

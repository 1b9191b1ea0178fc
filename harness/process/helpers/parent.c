#include "supervision.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

pid_t hr_parent_process(const char *entry) {
    char text[256];
    snprintf(text, sizeof text, "/proc/%s/stat", entry);
    int file = isdigit((unsigned char)*entry) ? open(text, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) {
        return 0;
    }
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    /* "pid (name) S parent ...", where the name may hold anything. */
    const char *name_end = strrchr(text, ')');
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

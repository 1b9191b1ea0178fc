/* The JDK that runs the twins: $JAVA_HOME's, or else the one on $PATH. */
#ifndef SUITES_JDK_H
#define SUITES_JDK_H

#include <limits.h>

typedef struct hr_jdk {
    char java[PATH_MAX];
    char twins[PATH_MAX];
    int version;         /* 17, 21, ... */
    const char *missing; /* why the twins can't run, and the cure; or NULL */
} hr_jdk;

const hr_jdk *hr_jdk_find(void);

/* The path of `name` in the folder "peers" beside this suite. */
void hr_peer_path(const char *name, char path[PATH_MAX]);

#endif

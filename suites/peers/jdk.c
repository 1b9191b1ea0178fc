#include "jdk.h"

#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_JDK = 17 };

/* A suite that lies elsewhere than the shipped ones defines it. */
extern const char *hr_peers_folder __attribute__((weak));

void hr_peer_path(const char *name, char path[PATH_MAX]) {
    char suite[PATH_MAX] = "";
    if (&hr_peers_folder) {
        snprintf(path, PATH_MAX, "%s/%s", hr_peers_folder, name);
    } else {
        snprintf(path, PATH_MAX, "%s/peers/%s",
                 realpath("/proc/self/exe", suite) ? dirname(suite) : ".", name);
    }
}

static bool resolve(const char *folder, size_t length, const char *program, char java[PATH_MAX]) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, program);
    return access(path, X_OK) == 0 && realpath(path, java);
}

static const char *find_java(char java[PATH_MAX]) {
    const char *home = getenv("JAVA_HOME");
    if (home && *home) {
        return resolve(home, strlen(home), "bin/java", java)
                   ? NULL
                   : "$JAVA_HOME has no bin/java; point it at a JDK, or unset it";
    }
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        size_t length = strcspn(rest, ":");
        if (resolve(rest, length, "java", java)) {
            return NULL;
        }
        rest += length;
    }
    return "there is no java; install default-jdk-headless, or set $JAVA_HOME";
}

/* From the JDK's `release` file, since asking the JVM takes 30 ms. 0 if there is none. */
static int read_version(const char *java) {
    static const char key[] = "JAVA_VERSION=\"";
    char folder[PATH_MAX];
    char path[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", java);
    snprintf(path, sizeof path, "%s/../release", dirname(folder));
    FILE *release = fopen(path, "re");
    int version = 0;
    for (char line[256]; release && fgets(line, sizeof line, release);) {
        if (strncmp(line, key, strlen(key)) == 0) {
            version = (int)strtol(line + strlen(key), NULL, 10);
        }
    }
    if (release) {
        fclose(release);
    }
    return version;
}

static const char *search(hr_jdk *jdk) {
    const char *missing = find_java(jdk->java);
    if (missing) {
        return missing;
    }
    jdk->version = read_version(jdk->java);
    if (jdk->version < OLDEST_JDK) {
        return "the java that was found is not that of a JDK from 17 on; set $JAVA_HOME to one";
    }
    hr_peer_path("twins.jar", jdk->twins);
    return access(jdk->twins, R_OK) == 0
               ? NULL
               : "heaprig was built without a JDK; install default-jdk-headless and build it again";
}

const hr_jdk *hr_jdk_find(void) {
    static hr_jdk jdk;
    static bool searched;
    if (!searched) {
        jdk.missing = search(&jdk);
        searched = true;
    }
    return &jdk;
}

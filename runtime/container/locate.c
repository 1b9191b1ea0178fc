/* Joins /proc/self/cgroup, which names the process's groups, with /proc/self/mountinfo, which
 * says where each hierarchy, or a part of it, can be seen. */
#include <heaprig/container.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const controller_names[HR_CGROUP_ROLE_COUNT] = {
    [HR_CGROUP_CPU] = "cpu", [HR_CGROUP_MEMORY] = "memory"};

typedef struct search {
    const char *root;
    char groups[HR_CGROUP_ROLE_COUNT][HR_CGROUP_PATH_CAPACITY]; /* "" where there is none */
    size_t best_rank[HR_CGROUP_ROLE_COUNT];
    hr_cgroup_locations *out;
} search;

static bool list_contains(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)) != NULL; at += length) {
        if ((at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0')) {
            return true;
        }
    }
    return false;
}

/* A line is "id:controllers:path", and the path may hold more colons. */
static void visit_membership(search *state, char *line) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (line == NULL || line[0] != '/' || strlen(line) >= HR_CGROUP_PATH_CAPACITY) {
        return;
    }
    for (int role = 0; role < HR_CGROUP_ROLE_COUNT; role++) {
        if (role == HR_CGROUP_UNIFIED ? controllers[0] == '\0'
                                      : list_contains(controllers, controller_names[role])) {
            memcpy(state->groups[role], line, strlen(line) + 1);
        }
    }
}

/* mountinfo writes a space, tab, newline or backslash as \ and three octal digits. */
static void unescape(char *text) {
    char *out = text;
    while (*text != '\0') {
        if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3) {
            *out++ = (char)((text[1] - '0') * 64 + (text[2] - '0') * 8 + (text[3] - '0'));
            text += 4;
        } else {
            *out++ = *text++;
        }
    }
    *out = '\0';
}

/* The part of `group` below `mount_root`, or NULL if that mount does not show the group. */
static const char *path_below(const char *mount_root, const char *group) {
    size_t length = strcmp(mount_root, "/") == 0 ? 0 : strlen(mount_root);
    const char *rest = group + length;
    if (strncmp(group, mount_root, length) != 0 || (*rest != '/' && *rest != '\0')) {
        return NULL;
    }
    /* A group outside the cgroup namespace is spelled with "..". */
    if (strncmp(rest, "/..", 3) == 0 && (rest[3] == '/' || rest[3] == '\0')) {
        return NULL;
    }
    return strcmp(rest, "/") == 0 ? "" : rest;
}

/* Of several mounts that show a group, the best is the usual one, and then the one that shows the
 * most ancestors. Among equals the later wins, since it may cover the earlier. */
static void offer_mount(search *state, int role, const char *mount_root, const char *mount_point) {
    const char *rest = path_below(mount_root, state->groups[role]);
    if (state->groups[role][0] == '\0' || rest == NULL) {
        return;
    }
    hr_cgroup_location *location = &state->out->of[role];
    size_t mount_length = strlen(state->root) + strlen(mount_point);
    if (mount_length + strlen(rest) >= sizeof location->directory) {
        return;
    }
    bool usual = path_below("/sys/fs/cgroup", mount_point) != NULL;
    bool covers =
        location->mount_length == mount_length &&
        strncmp(location->directory + strlen(state->root), mount_point, strlen(mount_point)) == 0;
    size_t rank = (usual ? HR_CGROUP_PATH_CAPACITY : 0) + strlen(rest);
    if (rank < state->best_rank[role] && !covers) {
        return;
    }
    state->best_rank[role] = rank;
    location->version = role == HR_CGROUP_UNIFIED ? HR_CGROUP_V2 : HR_CGROUP_V1;
    location->mount_length = mount_length;
    stpcpy(stpcpy(stpcpy(location->directory, state->root), mount_point), rest);
}

/* A line is "id parent device root point options [tags] - type source super-options". */
static void visit_mount(search *state, char *line) {
    char *tail = strstr(line, " - cgroup");
    if (tail == NULL) {
        return;
    }
    *tail = '\0';
    tail += strlen(" - ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    for (int skipped = 0; skipped < 3; skipped++) {
        strsep(&line, " ");
    }
    char *mount_root = strsep(&line, " ");
    char *mount_point = strsep(&line, " ");
    if (mount_point == NULL || tail == NULL) {
        return;
    }
    unescape(mount_root);
    unescape(mount_point);
    for (int role = 0; role < HR_CGROUP_ROLE_COUNT; role++) {
        if (role == HR_CGROUP_UNIFIED
                ? strcmp(type, "cgroup2") == 0
                : strcmp(type, "cgroup") == 0 && list_contains(tail, controller_names[role])) {
            offer_mount(state, role, mount_root, mount_point);
        }
    }
}

static void visit_lines(search *state, const char *name, void (*visit)(search *, char *)) {
    char path[HR_CGROUP_PATH_CAPACITY];
    snprintf(path, sizeof path, "%s%s", state->root, name);
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return;
    }
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) {
        line[strcspn(line, "\n")] = '\0';
        visit(state, line);
    }
    free(line);
    fclose(file);
}

void hr_cgroup_locate(const char *root, hr_cgroup_locations *out) {
    search state = {.root = root, .out = out};
    memset(out, 0, sizeof *out);
    visit_lines(&state, "/proc/self/cgroup", visit_membership);
    visit_lines(&state, "/proc/self/mountinfo", visit_mount);
    /* A controller that no v1 hierarchy has claimed belongs to v2. */
    for (int role = 0; role < HR_CGROUP_UNIFIED; role++) {
        if (state.groups[role][0] == '\0') {
            out->of[role] = out->of[HR_CGROUP_UNIFIED];
        }
    }
}

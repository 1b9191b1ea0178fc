/* On v2, limits need a group that is heaprig's alone to arrange. It is either started in one, or
 * asks systemd for one. */
#include "cgroup/internal.h"
#include "support/glob.h"

#include <sched.h>
#include <unistd.h>

bool hr_cgroup_is_root(const char *directory) {
    g_autofree char *type = hr_file_text(directory, "cgroup.type");
    return type == NULL;
}

static bool is_writable(const char *directory) {
    return access(directory, W_OK) == 0;
}

static bool holds_only_this_process(const char *directory) {
    g_autofree char *members = hr_file_text(directory, "cgroup.procs");
    g_autofree char *self = g_strdup_printf("%d", getpid());
    return g_strcmp0(members, self) == 0;
}

static bool systemd_is_running(void) {
    return g_file_test("/run/systemd/system", G_FILE_TEST_IS_DIR);
}

static bool is_systemd_unit(const char *directory) {
    return systemd_is_running() &&
           (g_str_has_suffix(directory, ".scope") || g_str_has_suffix(directory, ".service"));
}

/* Runs one of systemd's clients. `output` is its answer, or else its complaint. */
static bool ask_systemd(const char *command, char **output) {
    /* su and cron leave the variable unset even while the user's manager runs. */
    g_autofree char *runtime_directory = g_strdup_printf("/run/user/%u", geteuid());
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "XDG_RUNTIME_DIR", runtime_directory, FALSE);
    g_auto(GStrv) arguments = NULL;
    g_autofree char *answer = NULL;
    g_autofree char *complaint = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (!g_shell_parse_argv(command, NULL, &arguments, &error) ||
        !g_spawn_sync(NULL, arguments, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &answer,
                      &complaint, &status, &error)) {
        *output = g_strdup(error->message);
        return false;
    }
    *output = g_strdup(g_strstrip(status == 0 ? answer : complaint));
    return status == 0;
}

/* Being able to write to a unit's group proves nothing: root can write to them all. */
static bool unit_is_delegated(const char *directory) {
    g_autofree char *name = g_path_get_basename(directory);
    g_autofree char *quoted = g_shell_quote(name);
    g_autofree char *command =
        g_strdup_printf("systemctl %s show --value --property=Delegate -- %s",
                        strstr(directory, "/user@") != NULL ? "--user" : "--system", quoted);
    g_autofree char *answer = NULL;
    return ask_systemd(command, &answer) && g_str_equal(answer, "yes");
}

static bool is_ours_to_arrange(const char *directory) {
    return is_writable(directory) &&
           (hr_cgroup_is_root(directory) ||
            (holds_only_this_process(directory) &&
             (!is_systemd_unit(directory) || unit_is_delegated(directory))));
}

/* Cuts a path to the ancestor that it would share with a new scope: the user's manager, the
 * user's slice or the root. */
static void cut_to_shared_ancestor(hr_cgroup_location *location) {
    g_autofree char *slice = g_strdup_printf("/user-%u.slice", geteuid());
    g_autofree char *manager = g_strdup_printf("/user@%u.service", geteuid());
    const char *ancestor = strstr(location->directory, manager) != NULL ? manager : slice;
    char *found = geteuid() == 0 ? NULL : strstr(location->directory, ancestor);
    char *end = location->directory + location->mount_length;
    *(found != NULL ? found + strlen(ancestor) : end) = '\0';
}

static bool scope_would_escape_limits(const hr_cgroup_locations *groups) {
    hr_cgroup_locations shared = *groups;
    for (int role = 0; role < HR_CGROUP_ROLE_COUNT; role++) {
        if (shared.of[role].version == HR_CGROUP_V2) {
            cut_to_shared_ancestor(&shared.of[role]);
        }
    }
    hr_container now;
    hr_container then;
    hr_container_read_limits(groups, &now);
    hr_container_read_limits(&shared, &then);
    return now.cpu_quota_us != then.cpu_quota_us || now.cpu_period_us != then.cpu_period_us ||
           now.memory_limit_bytes != then.memory_limit_bytes;
}

/* systemd answers when it has queued the job, and moves the process a little later. */
static bool wait_for_move(hr_cgroup_locations *groups, const char *scope) {
    for (int waited_ms = 0; waited_ms < 30000; waited_ms += 2) {
        hr_cgroup_locate("", groups);
        if (g_str_has_suffix(groups->of[HR_CGROUP_UNIFIED].directory, scope)) {
            return true;
        }
        g_usleep(2000);
    }
    return false;
}

/* A scope outlives its killed run for as long as any sample does. */
static void clear_other_scopes(const char *own_scope) {
    g_autofree char *slice = g_path_get_dirname(own_scope);
    g_autoptr(GPtrArray) units = hr_cgroup_children(slice);
    for (unsigned i = 0; i < units->len; i++) {
        if (hr_glob_matches("*/heaprig-*.scope", units->pdata[i])) {
            hr_cgroup_clear_leftovers(units->pdata[i]);
        }
    }
}

static char *enter_new_scope(hr_cgroup_locations *groups) {
    g_autofree char *scope = g_strdup_printf("heaprig-%d-%08x.scope", getpid(), g_random_int());
    g_autofree char *command = g_strdup_printf(
        "busctl %s call org.freedesktop.systemd1 /org/freedesktop/systemd1 "
        "org.freedesktop.systemd1.Manager StartTransientUnit ssa(sv)a(sa(sv)) %s fail 3 "
        "PIDs au 1 %d Delegate b true CollectMode s inactive-or-failed 0",
        geteuid() == 0 ? "--system" : "--user", scope, getpid());
    /* A move between cpusets resets the affinity. */
    cpu_set_t affinity[8192 / CPU_SETSIZE];
    sched_getaffinity(0, sizeof affinity, affinity);
    g_autofree char *complaint = NULL;
    bool queued = ask_systemd(command, &complaint);
    if (!queued || !wait_for_move(groups, scope)) {
        return g_strdup_printf("systemd gave heaprig no scope (%s); run it with sudo, or start "
                               "your user's manager: sudo apt-get install dbus-user-session && "
                               "sudo loginctl enable-linger %s",
                               queued ? "the process was not moved" : complaint, g_get_user_name());
    }
    sched_setaffinity(0, sizeof affinity, affinity);
    clear_other_scopes(groups->of[HR_CGROUP_UNIFIED].directory);
    return NULL;
}

static char *explain_shared_group(const char *directory) {
    g_autofree char *quoted = g_shell_quote(directory);
    return g_strdup_printf(
        "%s holds other processes, and cgroup v2 limits need a group that holds heaprig alone; "
        "make heaprig the only process of its container or job (start it with exec), or divide "
        "the group: g=%s; mkdir $g/rest $g/alone; for p in $(cat $g/cgroup.procs); do echo $p "
        ">$g/rest/cgroup.procs; done; echo +cpu +memory >$g/cgroup.subtree_control; "
        "(echo 0 >$g/alone/cgroup.procs; exec heaprig ...)",
        directory, quoted);
}

char *hr_cgroup_obtain_delegation(hr_cgroup_locations *groups) {
    const char *directory = groups->of[HR_CGROUP_UNIFIED].directory;
    if (is_ours_to_arrange(directory)) {
        return NULL;
    }
    /* A group below a unit belongs to another manager, such as Slurm, and is not to be left. */
    if (!is_systemd_unit(directory) && !(systemd_is_running() && hr_cgroup_is_root(directory))) {
        /* A group that can't be written is reported by the attempt to make one in it. */
        return is_writable(directory) ? explain_shared_group(directory) : NULL;
    }
    if (scope_would_escape_limits(groups)) {
        return g_strdup_printf("%s is not delegated to heaprig alone, and a new scope would escape "
                               "its limits; give the unit Delegate=yes and no other process, as "
                               "in: systemd-run %s--scope -p Delegate=yes -p MemoryMax=4G heaprig "
                               "...",
                               directory, geteuid() == 0 ? "" : "--user ");
    }
    return enter_new_scope(groups);
}

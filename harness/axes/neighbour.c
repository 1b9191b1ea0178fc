/* A competing load on a sample's CPUs, in a sibling cgroup with the weight of a request of 1 CPU.
 */
#include "axes/axes.h"
#include "process/prefix.h"
#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *executable;
    const char *kind;
    const hr_placement *placement;
    pid_t harness;
    int ready[2];
} load;

static void become_neighbour(void *argument) {
    const load *self = argument;
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == self->harness && hr_placement_apply(self->placement) == 0 &&
        dup2(self->ready[1], STDOUT_FILENO) >= 0) {
        execl(self->executable, self->executable, self->kind, NULL);
    }
    _exit(EXIT_FAILURE);
}

typedef struct {
    hr_cgroup *group;
    pid_t process;
} running_load;

static bool note_kind(hr_job *job, const hr_rig *rig G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    const char *kind = hr_cell_value(job->cell, "neighbour");
    if (!g_str_equal(kind, "none")) {
        hr_pairs_set(&job->cell->asked, "neighbour", kind);
    }
    return true;
}

static const char *kind_of(const hr_job *job) {
    return hr_pairs_get(&job->cell->asked, "neighbour");
}

static bool has_neighbour(const hr_job *job) {
    return kind_of(job) != NULL;
}

/* Returns once the load is on. */
static bool start(hr_attempt *attempt, void *state, GError **error) {
    running_load *neighbour = state;
    hr_cgroups *cgroups = attempt->rig->cgroups;
    hr_cgroup_limits limits = {.cpu_request_millicpus = 1000};
    g_autofree char *obstacle = hr_cgroups_obstacle(cgroups, &limits);
    neighbour->group =
        hr_cgroup_create(cgroups, obstacle ? &(hr_cgroup_limits){0} : &limits, error);
    if (!neighbour->group) {
        return false;
    }
    load self = {hr_helper_path("neighbour"),
                 kind_of(attempt->job),
                 attempt->job->placement,
                 getpid(),
                 {-1, -1}};
    if (pipe2(self.ready, O_CLOEXEC) != 0) {
        return hr_cannot_measure(error, "cannot make a pipe: %s", g_strerror(errno));
    }
    neighbour->process = hr_cgroup_spawn(neighbour->group, become_neighbour, &self, error);
    close(self.ready[1]);
    char unused = 0;
    bool is_on = read(self.ready[0], &unused, 1) == 0;
    close(self.ready[0]);
    return neighbour->process > 0 &&
           (is_on || hr_cannot_measure(error, "the neighbour did not start"));
}

static void check_that_it_lasted(hr_attempt *attempt, void *state) {
    running_load *neighbour = state;
    hr_pairs_set(&attempt->sample->effective, "neighbour", kind_of(attempt->job));
    if (waitpid(neighbour->process, NULL, WNOHANG) != 0) {
        neighbour->process = 0;
        hr_process_blame(&attempt->process, attempt->job->cell, HR_CELL_FAILED,
                         "the neighbour ended before the sample did");
    }
}

static void end(void *state) {
    const running_load *neighbour = state;
    if (neighbour->process > 0) {
        kill(neighbour->process, SIGKILL);
        waitpid(neighbour->process, NULL, 0);
    }
    if (neighbour->group) {
        hr_cgroup_remove(neighbour->group, NULL); /* hr_cgroups_close tries again */
    }
}

const hr_enforced_axis hr_neighbour_axis = {
    {"neighbour", "A competing load on the same CPUs", HR_BENCH_CHOICE, "none",
     .choices = "none cpu memory"},
    note_kind,
    {sizeof(running_load), has_neighbour, start, check_that_it_lasted, .clear = end}};

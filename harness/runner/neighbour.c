#include "runner/neighbour.h"

#include "runner/process.h"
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

bool hr_neighbour_start(hr_neighbour *neighbour, hr_cgroups *cgroups, const char *kind,
                        const hr_placement *placement, GError **error) {
    hr_cgroup_limits limits = {.cpu_request_millicpus = 1000};
    g_autofree char *obstacle = hr_cgroups_obstacle(cgroups, &limits);
    neighbour->group =
        hr_cgroup_create(cgroups, obstacle ? &(hr_cgroup_limits){0} : &limits, error);
    if (!neighbour->group) {
        return false;
    }
    load self = {hr_helper_path("neighbour"), kind, placement, getpid(), {-1, -1}};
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

bool hr_neighbour_stop(hr_neighbour *neighbour, GError **error) {
    bool lasted = neighbour->process <= 0 || waitpid(neighbour->process, NULL, WNOHANG) == 0;
    if (lasted && neighbour->process > 0) {
        kill(neighbour->process, SIGKILL);
        waitpid(neighbour->process, NULL, 0);
    }
    return (!neighbour->group || hr_cgroup_remove(neighbour->group, error)) &&
           (lasted || hr_cannot_measure(error, "the neighbour ended before the sample did"));
}

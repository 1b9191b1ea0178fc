/* What the way in which a process ended means for its cell. */
#include "process/process.h"
#include "support/units.h"

#include <sys/wait.h>

bool hr_process_blame(const hr_process *process, hr_cell *cell, hr_cell_status status,
                      const char *format, ...) {
    g_autofree char *message = HR_FORMATTED(format);
    const GString *output = process->output;
    g_free(cell->message);
    g_free(cell->output);
    cell->status = status;
    cell->message = g_utf8_make_valid(message, -1);
    cell->output = output->len ? g_utf8_make_valid(output->str, (gssize)output->len) : NULL;
    return false;
}

bool hr_process_succeeded(const hr_process *process, hr_cell *cell) {
    int status = process->result.wait_status;
    if (process->flooded) {
        return hr_process_blame(process, cell, HR_CELL_FAILED,
                                "printed more than %d MiB when asked to list its benchmarks",
                                HR_MAX_LISTING_BYTES >> 20);
    }
    if (process->timed_out) {
        g_autofree char *limit = hr_format_quantity((double)process->timeout_ns, HR_UNIT_NS);
        return hr_process_blame(
            process, cell, HR_CELL_TIMEOUT,
            "still running after %s; if it needs longer, raise `timeout:` or --timeout", limit);
    }
    if (!process->has_result) {
        return hr_process_blame(process, cell, HR_CELL_FAILED,
                                "the process that supervises the sample was killed");
    }
    if (process->result.signal) {
        return hr_process_blame(process, cell, HR_CELL_FAILED,
                                "the process that supervises the sample got signal %d (%s)",
                                process->result.signal, g_strsignal(process->result.signal));
    }
    if (process->result.start_errno) {
        return hr_process_blame(process, cell, HR_CELL_FAILED, "cannot start %s: %s",
                                process->executable, g_strerror(process->result.start_errno));
    }
    if (WIFSIGNALED(status)) {
        return hr_process_blame(process, cell, HR_CELL_FAILED, "killed by signal %d (%s)",
                                WTERMSIG(status), g_strsignal(WTERMSIG(status)));
    }
    if (status != 0 || process->result.refused_zero) {
        return hr_process_blame(process, cell, HR_CELL_FAILED, "exited with status %d",
                                WEXITSTATUS(status));
    }
    return !process->result.left_processes ||
           hr_process_blame(process, cell, HR_CELL_FAILED,
                            "left processes running, whose work its time does not cover; they were "
                            "killed. Make it wait for its children");
}

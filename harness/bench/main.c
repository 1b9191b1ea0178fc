/* Answers the harness's requests (protocol.h), or runs as a Google Benchmark executable. */
#include "arguments.h"
#include "calibrate.h"
#include "cell.h"
#include "protocol/protocol.h"
#include "reply.h"
#include "standalone.h"
#include "timeline.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

static hr_outcome outcome;

static hr_shim_result run_sample(const void *context, uint64_t operations) {
    (void)context;
    hr_trial_run(operations, &outcome);
    return hr_outcome_result(&outcome);
}

static void sample(char *const *request) {
    uint64_t operations = hr_argument_number(request, "operations");
    if (operations == 0 || operations > INT64_MAX) {
        hr_bench_fail("a sample needs operations=N");
    }
    hr_timeline_configure(hr_argument_number(request, "timeline") != 0,
                          hr_argument(request, "cpu_stat"));
    hr_shim_register("sample", run_sample, NULL, hr_trial_whole_operations((double)operations));
    hr_shim_run_silently();
    hr_reply_sample(&outcome);
}

static void answer(char *const *request) {
    bool is_sample = strcmp(request[0], HR_SAMPLE_FLAG) == 0;
    if (!is_sample && strcmp(request[0], HR_CALIBRATE_FLAG) != 0) {
        hr_bench_fail("unknown request \"%s\"; unset $%s to run this suite by hand", request[0],
                      HR_REPLY_VARIABLE);
    }
    hr_on_abandon(&outcome, hr_reply_abandoned);
    hr_cell_select(hr_argument(request, "benchmark"), hr_argument(request, "strategy"), request);
    const hr_bench_host *host = hr_bench_definition()->host;
    if (host->launch_jvm && is_sample) {
        host->launch_jvm(hr_cell_bench(), request);
    } else if (host->launch_jvm) {
        hr_calibrate_on_twin(request);
    }
    if (is_sample) {
        sample(request);
    } else {
        hr_reply_calibration(hr_calibrate(hr_argument_number(request, "target_ns"),
                                          hr_argument_number(request, "least_ns")));
    }
}

int main(int argument_count, char **arguments) {
    const char *fault = hr_registry_seal();
    if (fault) {
        hr_bench_fail("%s", fault);
    }
    if (!getenv(HR_REPLY_VARIABLE) || argument_count < 2) {
        return hr_standalone_main(argument_count, arguments);
    }
    if (strcmp(arguments[1], HR_DESCRIBE_FLAG) == 0) {
        hr_reply_description();
    } else {
        answer(arguments + 1);
    }
    return EXIT_SUCCESS;
}

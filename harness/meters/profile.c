/* Where the wall time of an operation goes, by the sampler in process/helpers. */
#include "meters/meters.h"
#include "process/helpers/sampler.h"
#include "process/prefix.h"
#include "symbols/symbols.h"

/* About two thousand ticks. */
enum { WANTED_NS = 400000000 };

#define UNSAMPLED "[starting and ending]"

/* A count of 1 is of an operation that may be as long as it likes. */
static void lengthen(hr_attempt *attempt) {
    const hr_job *job = attempt->job;
    uint64_t usual_ns = MAX(MAX(job->target_ns, job->workload->minimum_ns), MAX(job->aim_ns, 1));
    attempt->wanted_ns = MIN(WANTED_NS, job->site->timeout_ns / 16);
    if (!job->workload->driver->is_command && attempt->operations > 1) {
        attempt->operations *= MAX(attempt->wanted_ns / usual_ns, 1);
    }
}

static bool begin(hr_attempt *attempt, void *mailbox, GError **error) {
    lengthen(attempt);
    hr_process_preload(&attempt->process, hr_helper_path("sampler.so"));
    hr_pairs_set(&attempt->process.environment, HR_SAMPLER_VARIABLE, hr_mailbox_path(mailbox));
    return hr_mailbox_map(mailbox, sizeof(hr_sampled_time), error) != NULL;
}

/* Waiting for a lock is a cost even while others work. Waiting for their results is not. */
static bool takes_a_lock(const hr_cost *cost) {
    return strstr(cost->callees, "mutex") || strstr(cost->callees, "rwlock");
}

/* Its values are the nanoseconds of the whole sample. */
static GArray *read_stacks(const hr_stack_table *table) {
    GArray *profile = hr_profile_new();
    for (uint32_t row = 0; row < hr_stack_count(table); row++) {
        const hr_stack *stack = &table->stacks[row];
        if (!stack->sums[HR_CHARGED_NS] && !stack->sums[HR_WAITED_NS]) {
            continue;
        }
        hr_profile_add_captured(profile, HR_METRIC(time), table, stack,
                                (double)stack->sums[HR_CHARGED_NS]);
        hr_cost *cost = &g_array_index(profile, hr_cost, profile->len - 1);
        cost->value += takes_a_lock(cost) ? (double)stack->sums[HR_WAITED_NS] : 0;
        g_array_set_size(profile, profile->len - (cost->value == 0));
    }
    return profile;
}

static const char *obstacle(const hr_attempt *attempt, const hr_sampled_time *sampled) {
    return !sampled->processes  ? "a statically linked or setuid program cannot be sampled"
           : attempt->is_shared ? "it shares its name, and so its process, with another benchmark"
           : attempt->job->workload->driver->timed_loop && !sampled->passes
               ? "its timed loop was not found"
               : NULL;
}

static void read_profile(hr_attempt *attempt, void *mailbox) {
    const hr_sampled_time *sampled = ((hr_mailbox *)mailbox)->memory;
    const char *reason = obstacle(attempt, sampled);
    g_autoptr(GArray) profile = reason ? NULL : read_stacks(&sampled->table);
    if (reason || !profile->len) {
        hr_attempt_miss(attempt, "%s", reason ?: "it ended before the sampler's first tick");
        return;
    }
    double rest_ns = (double)hr_time_span_ns(attempt->measured) - (double)sampled->delayed_ns -
                     hr_profile_total(profile, HR_METRIC(time));
    if (attempt->job->workload->driver->is_command && rest_ns > 0) {
        hr_profile_add(profile,
                       (hr_cost){HR_METRIC(time), .place.function = UNSAMPLED, .value = rest_ns});
    }
    hr_profile_merge(profile);
    hr_profile_scale(profile, HR_METRIC(time), hr_sample_get(attempt->sample, HR_METRIC(time)));
    attempt->metered->profile = g_steal_pointer(&profile);
}

static void clear(void *mailbox) {
    hr_mailbox_close(mailbox);
}

const hr_costly_meter hr_profile_meter = {
    "profile", "", .samples = 1,
    .in_sample = {sizeof(hr_mailbox), .begin = begin, .read = read_profile, .clear = clear}};

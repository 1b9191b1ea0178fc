/* What stops are used for, other than collection. */
#include "heaprig/safepoint.h"
#include "safepoint/world.h"

#include <execinfo.h>
#include <stdlib.h>

static void do_nothing(void *data) {
    (void)data;
}

void hr_safepoint_run(hr_thread *thread, void (*operation)(void *data), void *data) {
    hr_member *self = hr_member_of(thread);
    hr_world_lock(self);
    hr_world_operate(self, operation ? operation : do_nothing, data);
}

static void describe(hr_member *member, bool is_caller, FILE *out) {
    const char *state = is_caller ? "dumping" : member->frame_count ? "at a safepoint" : "native";
    fprintf(out, "\"%s\" id=%d %s, %td handles\n", member->name, (int)member->system_id, state,
            member->thread.handles_top - member->handles);
    char **symbols = backtrace_symbols(member->frames, member->frame_count);
    for (int i = 0; symbols && i < member->frame_count; i++) {
        fprintf(out, "    at %s\n", symbols[i]);
    }
    free(symbols);
    member->frame_count = 0;
}

void hr_thread_dump(hr_thread *thread, FILE *out) {
    /* The first backtrace() loads the unwinder, which must not happen in a signal handler. */
    void *frame;
    backtrace(&frame, 1);

    hr_member *self = hr_member_of(thread);
    hr_world_lock(self);
    hr_world_stop(self, HR_PAUSE_OPERATION, true);
    if (self) {
        self->frame_count = backtrace(self->frames, HR_MAX_FRAMES);
    }
    for (hr_member *member = hr_world_threads(); member; member = member->next) {
        describe(member, member == self, out);
    }
    hr_world_resume(self);
}

void hr_code_run(hr_thread *thread, const hr_code_site *site, void *state) {
    while (!site->code(thread, site, state)) {
    }
}

typedef struct {
    hr_code_site *site;
    hr_code *code;
} code_switch;

static void install_code(void *data) {
    const code_switch *change = data;
    change->site->code = change->code;
}

void hr_code_switch(hr_thread *thread, hr_code_site *site, hr_code *code) {
    hr_safepoint_run(thread, install_code, &(code_switch){site, code});
}

#include "ledger.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>

static void make_robust(pthread_mutex_t *mutex) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(mutex, &attributes);
}

static void take(pthread_mutex_t *mutex) {
    if (pthread_mutex_lock(mutex) == EOWNERDEAD) {
        pthread_mutex_consistent(mutex);
    }
}

static bool has_ended(const hr_account *account) {
    return __atomic_load_n(&account->life.__data.__lock, __ATOMIC_ACQUIRE) & FUTEX_OWNER_DIED;
}

void hr_ledger_open(hr_ledger *ledger) {
    make_robust(&ledger->lock);
}

/* True of the first account of a process whose threads have all ended. */
static bool awaits_closing(const hr_ledger *ledger, const hr_account *account) {
    bool has_all_ended = account->is_first && has_ended(account);
    for (uint32_t i = 0; has_all_ended && i < ledger->account_count; i++) {
        const hr_account *each = &ledger->accounts[i];
        has_all_ended = each->process != account->process || has_ended(each);
    }
    return has_all_ended;
}

static void close_process(hr_ledger *ledger, uint64_t process) {
    const hr_account *end = ledger->accounts + ledger->account_count;
    for (hr_account *each = ledger->accounts; each < end; each++) {
        if (each->process == process) {
            ledger->shared_bytes -= each->live_bytes;
            ledger->own_pages -= each->own_pages;
            each->live_bytes = each->own_pages = 0;
            each->process = 0;
            each->is_first = false;
        }
    }
    ledger->processes--;
}

void hr_ledger_sweep(hr_ledger *ledger) {
    for (uint32_t i = 0; i < ledger->account_count; i++) {
        const hr_account *account = &ledger->accounts[i];
        if (awaits_closing(ledger, account)) {
            take(&ledger->lock);
            if (awaits_closing(ledger, account)) {
                close_process(ledger, account->process);
            }
            pthread_mutex_unlock(&ledger->lock);
        }
    }
}

int64_t hr_ledger_live_bytes(const hr_ledger *ledger) {
    int64_t bytes = ledger->lone_bytes + ledger->shared_bytes;
    const hr_account *end = ledger->accounts + ledger->account_count;
    for (const hr_account *first = ledger->accounts; first < end; first++) {
        const hr_account *each = awaits_closing(ledger, first) ? ledger->accounts : end;
        for (; each < end; each++) {
            bytes -= each->process == first->process ? each->live_bytes : 0;
        }
    }
    return bytes;
}

/* The blocks of a thread that has ended live on, so only its own process may take its account. */
static hr_account *vacant_account(hr_ledger *ledger, uint64_t process) {
    for (uint32_t i = 0; i < ledger->account_count; i++) {
        hr_account *account = &ledger->accounts[i];
        if (has_ended(account) && (!account->process || account->process == process)) {
            return account;
        }
    }
    if (ledger->account_count == HR_MOST_ACCOUNTS) {
        return NULL;
    }
    make_robust(&ledger->accounts[ledger->account_count].life);
    return &ledger->accounts[ledger->account_count++];
}

hr_account *hr_ledger_join(hr_ledger *ledger, uint64_t *process) {
    hr_ledger_sweep(ledger);
    take(&ledger->lock);
    hr_account *account = vacant_account(ledger, *process);
    if (account) {
        take(&account->life);
        if (!*process) {
            *process = ++ledger->last_process;
            ledger->processes++;
            account->is_first = true;
        }
        account->process = *process;
    }
    pthread_mutex_unlock(&ledger->lock);
    return account;
}

void hr_ledger_add_program(hr_ledger *ledger, const char *path, bool has_own_malloc) {
    size_t length = strnlen(path, PATH_MAX - 1);
    take(&ledger->lock);
    uint32_t row = 0;
    while (row < ledger->program_count && strcmp(ledger->programs[row], path) != 0) {
        row++;
    }
    if (row == ledger->program_count && row < HR_MOST_PROGRAMS) {
        memcpy(ledger->programs[ledger->program_count++], path, length);
    }
    if (has_own_malloc && !*ledger->own_malloc) {
        memcpy(ledger->own_malloc, path, length);
    }
    pthread_mutex_unlock(&ledger->lock);
}

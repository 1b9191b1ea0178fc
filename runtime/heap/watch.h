/* Watches: the entries behind Cleaners, phantom references and weak references.
 *
 * A watch is on one list at a time: free, a thread's own, the young list, the old list, or pending
 * (its object is dead and its action has yet to run). Its generation is odd while it is armed.
 * Whoever makes it even runs the action, and the list that holds it frees it later.
 *
 * Three rules keep the table in proportion to the armed watches of live objects. Before it grows,
 * lists that have doubled are searched for cleaned watches. If it has doubled since the latest old
 * collection, it brings on another. And a thread waits for a Cleaner that falls ever further
 * behind. */
#ifndef HR_HEAP_WATCH_H
#define HR_HEAP_WATCH_H

#include "heap/mutator.h"
#include "heaprig/cleaner.h"

/* The fields are atomic because a stale hr_cleanable may read them while the watch is reused. */
typedef struct hr_watch {
    _Atomic uint64_t generation;
    _Atomic(char *) object;
    _Atomic(hr_clean_action *) action; /* NULL for a weak reference */
    _Atomic(void *) data;
    _Atomic size_t word;
} hr_watch;

hr_status hr_watch_create(hr_mutator *self, hr_ref object, hr_clean_action *action, void *data,
                          size_t word, hr_cleanable *out);

/* Runs the watch's action, unless it has been started already. */
void hr_watch_fire(hr_watch *watch);

/* Puts watches that are no longer armed on the free list. */
void hr_watches_free(const uintptr_t *watches, size_t count);

/* The weak phase of every collection. `survivor` returns an object's present address, or NULL if
 * it is dead. The young phase leaves every survivor on the old list. */
typedef char *hr_survivor(char *object);
void hr_watches_sweep_young(hr_survivor *survivor);
void hr_watches_sweep_old(hr_survivor *survivor);
void hr_watches_sweep_all(hr_survivor *survivor);

/* The world is stopped for these three. The first follows an old collection. */
void hr_watches_note_live(void);
bool hr_watches_crowd_old_space(void);
/* Returns memory, if most of the table is free. */
void hr_watches_trim(void);

/* Takes over a detaching thread's watches. Needs the world lock. */
void hr_watches_disown(hr_mutator *mutator);

/* Runs every action that is left, and frees the tables. */
void hr_watches_stop(void);

/* The Cleaner thread's side, in cleaner.c. Submitting empties `dead`. */
void hr_cleaner_submit(hr_stack *dead);
void hr_cleaner_wake(void);
void hr_cleaner_trim(size_t spare);
void hr_cleaner_stop(void);

/* This many pending actions are no cause for concern. */
enum { HR_SMALL_BACKLOG = 1 << 15 };
size_t hr_cleaner_backlog(void);
/* Waits in native state until the backlog is small, or the Cleaner thread is stuck. */
void hr_cleaner_catch_up(hr_thread *thread);

#endif

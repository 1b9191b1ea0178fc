/* Learning that an object has died: Cleaners, phantom references and weak references. All three
 * live outside the heap. No function here collects unless it says so; but a thread that makes very
 * many may find that its next allocation collects, or waits for the Cleaner thread. */
#ifndef HEAPRIG_CLEANER_H
#define HEAPRIG_CLEANER_H

#include "heaprig/thread.h"

/* Runs outside any pause, on the Cleaner thread or on a thread that helps it. It must not touch
 * the heap. */
typedef void hr_clean_action(void *data, size_t word);

/* Names one registration. It may be copied, and stays safe to use after the action has run. */
typedef struct {
    struct hr_watch *watch;
    uint64_t generation;
} hr_cleanable;

/* Arranges for `action(data, word)` to run exactly once: after a collection finds `object` dead,
 * on hr_clean, or when the runtime stops. `out` may be NULL. */
HR_MUST_CHECK hr_status hr_cleaner_register(hr_thread *thread, hr_ref object,
                                            hr_clean_action *action, void *data, size_t word,
                                            hr_cleanable *out);

/* Runs the action now, on the calling thread, unless it has been started already. Returns whether
 * this call ran it. */
bool hr_clean(hr_cleanable cleanable);

/* Runs at most `most` pending actions in native state, so that a thread that makes garbage cannot
 * outrun the Cleaner thread. Returns how many it took. Cheap when none is pending. May collect. */
size_t hr_cleaner_help(hr_thread *thread, size_t most);

/* Helps, and waits in native state, until every action that was pending has finished. Returns
 * whether there was any. May collect. */
bool hr_cleaner_drain(hr_thread *thread);

/* Phantom references: the queue receives `tag` once `object` is dead. */
typedef struct hr_reference_queue hr_reference_queue;

HR_MUST_CHECK hr_status hr_reference_queue_create(hr_reference_queue **out);
/* References that are still registered stay harmless. */
void hr_reference_queue_destroy(hr_reference_queue *queue);
/* Takes the oldest tag. Returns false if there is none. Any thread may call it. */
bool hr_reference_queue_poll(hr_reference_queue *queue, size_t *tag);

/* hr_clean on `out`, which may be NULL, enqueues the tag early. */
HR_MUST_CHECK hr_status hr_phantom_register(hr_thread *thread, hr_ref object,
                                            hr_reference_queue *queue, size_t tag,
                                            hr_cleanable *out);

/* A weak reference reads as null once its object is dead, which is before the object's Cleaners
 * run. Any running thread may use it. */
typedef struct {
    hr_cleanable registration;
} hr_weak;

HR_MUST_CHECK hr_status hr_weak_create(hr_thread *thread, hr_ref object, hr_weak *out);
hr_ref hr_weak_get(hr_weak weak);
/* Makes it null, and frees its entry without waiting for the object to die. */
void hr_weak_clear(hr_weak weak);

#endif

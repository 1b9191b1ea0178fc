/* Weak and phantom references, on top of watches. */
#include "heap/watch.h"

#include <pthread.h>
#include <stdlib.h>

hr_status hr_weak_create(hr_thread *thread, hr_ref object, hr_weak *out) {
    *out = (hr_weak){0};
    return hr_is_null(object)
               ? HR_OK
               : hr_watch_create(hr_mutator_of(thread), object, NULL, NULL, 0, &out->registration);
}

hr_ref hr_weak_get(hr_weak weak) {
    hr_watch *watch = weak.registration.watch;
    if (!watch) {
        return HR_NULL;
    }
    hr_ref object = {watch->object};
    return watch->generation == weak.registration.generation ? object : HR_NULL;
}

void hr_weak_clear(hr_weak weak) {
    hr_clean(weak.registration);
}

/* Tags come in on one stack and leave from the other, which is refilled in reverse. */
struct hr_reference_queue {
    pthread_mutex_t lock;
    hr_stack incoming;
    hr_stack outgoing;
    _Atomic size_t users; /* the owner, and each reference that has yet to be enqueued */
};

hr_status hr_reference_queue_create(hr_reference_queue **out) {
    hr_reference_queue *queue = malloc(sizeof *queue);
    if (!queue) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "the system refused memory for a reference queue");
    }
    *queue = (hr_reference_queue){.lock = PTHREAD_MUTEX_INITIALIZER, .users = 1};
    *out = queue;
    return HR_OK;
}

void hr_reference_queue_destroy(hr_reference_queue *queue) {
    if (--queue->users == 0) {
        hr_stack_free(&queue->incoming);
        hr_stack_free(&queue->outgoing);
        free(queue);
    }
}

bool hr_reference_queue_poll(hr_reference_queue *queue, size_t *tag) {
    pthread_mutex_lock(&queue->lock);
    if (queue->outgoing.count == 0) {
        while (queue->incoming.count != 0) {
            hr_stack_push(&queue->outgoing, hr_stack_pop(&queue->incoming));
        }
        hr_stack_trim(&queue->incoming, queue->outgoing.count);
    }
    bool any = queue->outgoing.count != 0;
    if (any) {
        *tag = hr_stack_pop(&queue->outgoing);
        hr_stack_trim(&queue->outgoing, 0);
    }
    pthread_mutex_unlock(&queue->lock);
    return any;
}

static void enqueue(void *data, size_t tag) {
    hr_reference_queue *queue = data;
    pthread_mutex_lock(&queue->lock);
    hr_stack_push(&queue->incoming, tag);
    pthread_mutex_unlock(&queue->lock);
    hr_reference_queue_destroy(queue);
}

hr_status hr_phantom_register(hr_thread *thread, hr_ref object, hr_reference_queue *queue,
                              size_t tag, hr_cleanable *out) {
    queue->users++;
    hr_status status = hr_cleaner_register(thread, object, enqueue, queue, tag, out);
    if (status != HR_OK) {
        queue->users--;
    }
    return status;
}

/* Each thread writes to one end of its socket pair and reads from the other. */
#include "strategies.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum { WRITING, READING };

static void set_up(hr_bench *bench) {
    int *ends = bench->state = hr_bench_allocate(bench, 2 * sizeof *ends);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) != 0) {
        hr_bench_fail("cannot make a socket pair: %m");
    }
}

/* Returns how many bytes went through, which is 0 when the socket is full or empty. */
HR_INLINE size_t transfer(buffer_kind kind, hr_bench *bench, int end, any_buffer buffer,
                          size_t offset, size_t length) {
    hr_thread *thread = bench->thread;
    int descriptor = ((int *)bench->state)[end];
    ssize_t result;
    if (is_object(kind)) {
        hr_bench_check((end == WRITING ? hr_channel_write : hr_channel_read)(
            thread, descriptor, buffer.owner, offset, length, &result));
    } else {
        char *address = buffer_bytes(kind, buffer) + offset;
        enter_native_if_attached(thread);
        result =
            end == WRITING ? write(descriptor, address, length) : read(descriptor, address, length);
        leave_native_if_attached(thread);
    }
    if (result < 0 && errno != EAGAIN) {
        hr_bench_fail("the socket pair failed: %m");
    }
    return result < 0 ? 0 : (size_t)result;
}

HR_INLINE void echo(buffer_kind kind, hr_bench *bench, size_t size, uint64_t operations) {
    hr_thread *thread = bench->thread;
    for (uint64_t i = 0; i < operations; i++) {
        any_buffer sent = get_buffer(kind, thread, size);
        any_buffer received = get_buffer(kind, thread, size);
        memset(buffer_bytes(kind, sent), (char)i, size);
        for (size_t written = 0, arrived = 0; arrived < size;) {
            if (written < size) {
                written += transfer(kind, bench, WRITING, sent, written, size - written);
            }
            arrived += transfer(kind, bench, READING, received, arrived, size - arrived);
        }
        if (buffer_bytes(kind, received)[size - 1] != (char)i) {
            hr_bench_fail("the bytes that arrived are not those that were sent");
        }
        give_up_buffer(kind, thread, received);
        give_up_buffer(kind, thread, sent);
    }
}

static void run(hr_bench *bench, uint64_t operations) {
    size_t size = hr_bench_parameter(bench, "size");
    buffer_kind kind = kind_of(bench);
    WITH_CONSTANT_KIND(kind, echo, bench, size, operations);
}

static void tear_down(hr_bench *bench) {
    const int *ends = bench->state;
    close(ends[WRITING]);
    close(ends[READING]);
}

HR_BENCHMARK(.name = "buffers/socket", BUFFERS_HOST,
             .description = "Messages through a socket pair",
             .operation = "fill a new buffer, send it, receive it in another, give up both",
             .set_up = set_up, .run = run, .tear_down = tear_down,
             .parameters = {BUFFER_SIZE_AXIS("16384", 1 << 20)}, .direct_limit = 128 << 20)

/* The least program on the runtime. Like its Java twin it reads its own status into a byte array
 * on the heap, and prints it. */
#include <fcntl.h>
#include <heaprig/runtime.h>
#include <heaprig/unsafe.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATUS_BYTES = 8192 };

int main(void) {
    hr_thread *thread;
    hr_ref array;
    if (hr_runtime_start(NULL) != HR_OK || hr_thread_attach("main", &thread) != HR_OK ||
        hr_allocate_array(thread, HR_BYTE, STATUS_BYTES, &array) != HR_OK) {
        fprintf(stderr, "idle: %s\n", hr_last_error());
        return EXIT_FAILURE;
    }
    /* No other thread exists, so nothing can move the array during these calls. */
    void *text = hr_unsafe_address(array, hr_unsafe_array_base_offset(HR_BYTE));
    ssize_t length = read(open("/proc/self/status", O_RDONLY), text, STATUS_BYTES);
    bool printed = length > 0 && write(STDOUT_FILENO, text, (size_t)length) == length;
    hr_thread_detach(thread);
    hr_runtime_stop();
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

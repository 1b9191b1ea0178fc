#include "process/mailbox.h"

#include "support/error.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

char *hr_path_of_open_file(int file) {
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
}

const char *hr_mailbox_path(hr_mailbox *mailbox) {
    if (!mailbox->path) {
        mailbox->file = memfd_create("heaprig", MFD_CLOEXEC);
        mailbox->path = hr_path_of_open_file(mailbox->file);
    }
    return mailbox->path;
}

char *hr_mailbox_read(const hr_mailbox *mailbox, size_t *length, GError **error) {
    off_t size = lseek(mailbox->file, 0, SEEK_END);
    if (size < 0 || size > HR_MAX_MAILBOX_BYTES) {
        hr_cannot_measure(error, "cannot read its results: %s",
                          g_strerror(size < 0 ? errno : EFBIG));
        return NULL;
    }
    char *text = g_malloc((size_t)size + 1);
    ssize_t read = pread(mailbox->file, text, (size_t)size, 0);
    *length = (size_t)MAX(read, 0);
    text[*length] = '\0';
    return text;
}

void *hr_mailbox_map(hr_mailbox *mailbox, size_t bytes, GError **error) {
    hr_mailbox_path(mailbox);
    void *memory = ftruncate(mailbox->file, (off_t)bytes) == 0
                       ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, mailbox->file, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
        hr_cannot_measure(error, "cannot share memory with a sample: %s", g_strerror(errno));
        return NULL;
    }
    mailbox->bytes = bytes;
    return mailbox->memory = memory;
}

void hr_mailbox_close(hr_mailbox *mailbox) {
    if (mailbox->memory) {
        munmap(g_steal_pointer(&mailbox->memory), mailbox->bytes);
    }
    if (mailbox->path) {
        close(mailbox->file);
        g_clear_pointer(&mailbox->path, g_free);
    }
}

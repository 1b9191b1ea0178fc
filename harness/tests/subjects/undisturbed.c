/* Ends with a message and status 1 if anything cuts a call short, or shows it a signal that it did
 * not send. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

enum { WAIT_MS = 3, WAIT_US = 1000 * WAIT_MS };
static const struct timespec moment = {0, 1000L * WAIT_US};
static char block[1 << 22];
static volatile sig_atomic_t caught[NSIG];

static void count_signal(int number) {
    caught[number]++;
}

static void wait_in_each_way(void) {
    sigset_t none;
    sigemptyset(&none);
    int events = epoll_create1(0);
    struct epoll_event event;
    EXPECT(nanosleep(&moment, NULL) == 0 && usleep(WAIT_US) == 0);
    EXPECT(syscall(SYS_nanosleep, &moment, NULL) == 0);
    EXPECT(poll(NULL, 0, WAIT_MS) == 0 && ppoll(NULL, 0, &moment, &none) == 0);
    EXPECT(select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_US}) == 0);
    EXPECT(pselect(0, NULL, NULL, NULL, &moment, &none) == 0);
    EXPECT(epoll_wait(events, &event, 1, WAIT_MS) == 0);
    EXPECT(epoll_pwait(events, &event, 1, WAIT_MS, &none) == 0);

    sem_t never;
    struct timespec until;
    sem_init(&never, 0, 0);
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += until.tv_nsec < 1000000000 - moment.tv_nsec ? moment.tv_nsec : 0;
    EXPECT(sem_timedwait(&never, &until) < 0 && errno == ETIMEDOUT);

    int ends[2];
    const struct timeval limit = {0, WAIT_US};
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    EXPECT(recv(ends[0], block, 1, 0) < 0 && errno == EAGAIN);
}

static void move_whole_blocks(void) {
    int ends[2];
    EXPECT(pipe(ends) == 0);
    EXPECT(read(open("/dev/zero", O_RDONLY), block, sizeof block) == sizeof block);
    if (fork() == 0) {
        close(ends[1]);
        usleep(WAIT_US);
        _exit(fread(block, sizeof block, 1, fdopen(ends[0], "r")) != 1);
    }
    int status = 1;
    EXPECT(write(ends[1], block, sizeof block) == sizeof block && wait(&status) > 0 && !status);
}

static void use_its_own_timers(void) {
    for (int number = 1; number < NSIG; number++) {
        signal(number, SIG_DFL);
        sigaction(number, &(struct sigaction){.sa_handler = count_signal}, NULL);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, WAIT_US}, {0, WAIT_US}}, NULL);
    EXPECT(sleep(100) > 0 && caught[SIGALRM]);
    alarm(0);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, WAIT_US}}, NULL);
    while (!caught[SIGPROF]) {
    }
    EXPECT(raise(SIGRTMIN) == 0 && raise(SIGRTMAX) == 0);
    for (int number = 1; number < NSIG; number++) {
        bool is_sent = number == SIGPROF || number == SIGRTMIN || number == SIGRTMAX;
        EXPECT(number == SIGALRM || caught[number] == is_sent);
    }
}

static sigjmp_buf after_fault;

static void recover(int number) {
    siglongjmp(after_fault, number);
}

static void meet_faults(void) {
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(signal(SIGSEGV, recover) == SIG_DFL);
    if (!sigsetjmp(after_fault, 1)) {
        *forbidden = 1;
    }
    struct sigaction earlier;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = SIG_DFL}, &earlier);
    EXPECT(earlier.sa_handler == recover);
    if (fork() == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        _exit(*forbidden);
    }
    int status = 0;
    EXPECT(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

static void take_all_signals(void) {
    sigset_t all;
    struct signalfd_siginfo taken;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    EXPECT(sigtimedwait(&all, NULL, &moment) < 0 && errno == EAGAIN);
    struct pollfd signals = {signalfd(-1, &all, SFD_NONBLOCK), POLLIN, 0};
    EXPECT(poll(&signals, 1, WAIT_MS) == 0 && read(signals.fd, &taken, sizeof taken) < 0);
}

static void *sleep_for_long(void *unused) {
    while (sleep(100) > 0) { /* setuid wakes it */
    }
    return unused;
}

static void cancel_a_thread(void) {
    pthread_t thread;
    void *result = NULL;
    EXPECT(pthread_create(&thread, NULL, sleep_for_long, NULL) == 0 && usleep(WAIT_US) == 0);
    EXPECT(setuid(getuid()) == 0);
    EXPECT(!pthread_cancel(thread) && !pthread_join(thread, &result) && result == PTHREAD_CANCELED);
}

int main(void) {
    wait_in_each_way();
    move_whole_blocks();
    cancel_a_thread();
    meet_faults();
    use_its_own_timers();
    take_all_signals();
    execlp("env", "env", "-i", "sleep", "0.003", NULL);
    return 1;
}

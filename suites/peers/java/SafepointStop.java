import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.locks.LockSupport;

/** A search for deadlocks among a few threads is the cheapest stop that a program can ask for. */
final class SafepointStop extends Twin {
    private static final long STOP_PERIOD_NANOS = 1_000_000;
    private static volatile boolean finished;
    private static volatile long sink;

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();

    /** The loop is not counted, so it polls on each step. */
    private static void spin() {
        long value = 1;
        while (!finished) {
            value = value * 6364136223846793005L + 1442695040888963407L;
        }
        sink = value;
    }

    @Override
    void setUp() {
        for (int i = 0; i < number("threads"); i++) {
            spawn(SafepointStop::spin);
        }
    }

    @Override
    void run(long operations) {
        for (long i = 0; i < operations; i++) {
            LockSupport.parkNanos(STOP_PERIOD_NANOS);
            long start = System.nanoTime();
            threads.findMonitorDeadlockedThreads();
            ownTimeNanos += System.nanoTime() - start;
        }
    }

    @Override
    void tearDown() {
        finished = true;
    }
}

import java.io.IOException;

/**
 * Runs a twin until its code is compiled and the heap that it uses has been touched. That stands in
 * for -XX:+AlwaysPreTouch, which would put all of the heap into the footprint.
 */
final class WarmUp {
    private static final long LEAST_NANOS = 700_000_000, WINDOW_NANOS = 200_000_000;
    private static final int LEAST_RUNS = 4;

    /** Many short runs get the twin's methods compiled whole. */
    private static final long SHORTEST_RUN_NANOS = 7_000_000;

    /** Native memory may never stop growing, nor the compilers working. */
    private static final long MOST_CPU_NANOS = 10_000_000_000L;

    /** Of a window's CPU time. Touching a byte takes at most a nanosecond. */
    private static final double SETTLED_SHARE = 0.02;

    private final Crew crew;
    private long operations = Twin.whole(1), runs, latestNanos;

    private WarmUp(Crew crew) {
        this.crew = crew;
    }

    /** Returns the nanoseconds that one operation took in the end. */
    static double run(Crew crew) throws IOException {
        WarmUp warmUp = new WarmUp(crew);
        CpuTimes began = new CpuTimes();
        warmUp.runFor(LEAST_NANOS - WINDOW_NANOS);
        boolean settled;
        do {
            settled = warmUp.windowIsSettled() && warmUp.runs >= LEAST_RUNS;
        } while (!settled && new CpuTimes().nanosSince(began) < MOST_CPU_NANOS);
        return (double) warmUp.latestNanos / warmUp.operations;
    }

    private boolean windowIsSettled() throws IOException {
        long touchedBytes = -Kernel.statusBytes("VmRSS:");
        CpuTimes before = new CpuTimes();
        runFor(WINDOW_NANOS);
        CpuTimes after = new CpuTimes();
        touchedBytes += Kernel.statusBytes("VmRSS:");
        long unsettledNanos = after.compilingNanosSince(before) + Math.max(touchedBytes, 0);
        return unsettledNanos <= SETTLED_SHARE * after.nanosSince(before);
    }

    private void runFor(long nanos) {
        for (long began = System.nanoTime(); System.nanoTime() - began < nanos; runs++) {
            operations *= runs > 0 && latestNanos < SHORTEST_RUN_NANOS ? 2 : 1;
            latestNanos = crew.run(operations);
        }
    }
}

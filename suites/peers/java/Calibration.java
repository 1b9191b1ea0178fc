import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.List;

/**
 * Finds a sample's operations, by the rules of harness/bench/calibrate.c. Samples never load this
 * class, whose management beans would add to their footprint.
 */
final class Calibration {
    private static final double STEP_NANOS = 10e6, PROBE_NANOS = 350e6, PATIENCE_NANOS = 3e9;
    private static final double FLOOR_MARGIN = 1.2;
    private static final int ENOUGH_COLLECTIONS = 8, ENOUGH_OLD_COLLECTIONS = 2;

    /** The first collection may only finish what the set-up began. */
    private static final int COLLECTIONS_IN_PROBE = 2;

    /** In bytes a nanosecond of CPU time. Collecting less than this takes about 1% of it. */
    private static final double NEGLIGIBLE_RATE = 0.01;

    /** A probe that fills less of the heap than this does not allocate enough to matter. */
    private static final double NEGLIGIBLE_SHARE = 0.035;

    private final List<GarbageCollectorMXBean> collectors =
            ManagementFactory.getGarbageCollectorMXBeans();
    private final MemoryPoolMXBean oldSpace = oldSpace();
    private final OperatingSystemMXBean system =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private final Runtime runtime = Runtime.getRuntime();

    /** Of the probe, like the figures below. Bytes that the same step freed are not counted. */
    private double allocatedBytes, tenuredBytes;

    private double operations, nanos, cpuNanos, collections, oldCollections, oldRoomBytes;

    private Calibration() {}

    static long operations(Crew crew) throws IOException {
        Calibration calibration = new Calibration();
        calibration.probe(crew, Twin.whole(STEP_NANOS / WarmUp.run(crew)));
        double wantedNanos = Math.max(Twin.number("target_ns"), Twin.number("minimum_ns"));
        wantedNanos = Math.max(wantedNanos, FLOOR_MARGIN * Twin.number("least_ns"));
        double growth = wantedNanos / calibration.nanos;
        growth = Math.max(growth, calibration.growthForCollections());
        growth = Math.max(growth, calibration.growthForOldSpace());
        return Twin.whole(calibration.operations * growth);
    }

    /** Only a collection shows how much grows old, so the probe waits for some if they are due. */
    private void probe(Crew crew, long stepOperations) {
        double collectionsBefore = collections(), oldCollectionsBefore = oldCollections();
        oldRoomBytes = oldSpace.getUsage().getMax() - oldSpace.getUsage().getUsed();
        long cpuNanosBefore = system.getProcessCpuTime();
        while (nanos < PROBE_NANOS
                || (collections < COLLECTIONS_IN_PROBE && isFast(allocatedBytes))) {
            long freeBytes = runtime.freeMemory(), oldBytes = oldSpace.getUsage().getUsed();
            nanos += crew.run(stepOperations);
            operations += stepOperations;
            allocatedBytes += Math.max(freeBytes - runtime.freeMemory(), 0);
            tenuredBytes += Math.max(oldSpace.getUsage().getUsed() - oldBytes, 0);
            collections = collections() - collectionsBefore;
            cpuNanos = system.getProcessCpuTime() - cpuNanosBefore;
        }
        oldCollections = oldCollections() - oldCollectionsBefore;
    }

    private boolean isFast(double bytes) {
        return bytes > NEGLIGIBLE_RATE * cpuNanos;
    }

    private double growthForCollections() {
        double filledShare = allocatedBytes / runtime.totalMemory();
        if (collections == 0) {
            return filledShare > NEGLIGIBLE_SHARE
                    ? Math.min(ENOUGH_COLLECTIONS / filledShare, PATIENCE_NANOS / nanos)
                    : 0;
        }
        double patience = Math.max(PATIENCE_NANOS / nanos, COLLECTIONS_IN_PROBE / collections);
        return Math.min(ENOUGH_COLLECTIONS / collections, patience);
    }

    private double growthForOldSpace() {
        if (oldCollections >= 1) {
            return ENOUGH_OLD_COLLECTIONS / oldCollections;
        }
        return isFast(tenuredBytes) ? ENOUGH_OLD_COLLECTIONS * oldRoomBytes / tenuredBytes : 0;
    }

    /** ZGC, and G1 from JDK 21, also have beans for the pauses within their cycles. */
    private double collections() {
        return count(".*") - count(".* Pauses|G1 Concurrent GC");
    }

    /** A cycle of G1 has two pauses. */
    private double oldCollections() {
        return count(".*MarkSweep.*|G1 Old Generation|ZGC (Major )?Cycles")
                + count("G1 Concurrent GC") / 2.0;
    }

    private long count(String names) {
        long sum = 0;
        for (GarbageCollectorMXBean collector : collectors) {
            sum += collector.getName().matches(names) ? collector.getCollectionCount() : 0;
        }
        return sum;
    }

    private static MemoryPoolMXBean oldSpace() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().matches(".*(Old|Tenured) Gen.*|ZHeap"))
                .findFirst()
                .orElseThrow();
    }
}

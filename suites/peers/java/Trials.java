import com.sun.management.ThreadMXBean;
import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Runs the trials that harness/bench/calibrate.c asks for on standard input, and answers with their
 * counters. Samples never load this class, whose management beans would add to their footprint.
 */
final class Trials {
    /** Nothing counts what grows old, so the old space is read this often. */
    private static final double STEP_NANOS = 10e6;

    private Trials() {}

    static void serve(Crew crew) throws IOException {
        MemoryPoolMXBean old = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().matches(".*(Old|Tenured) Gen.*|ZHeap"))
                .findFirst().orElseThrow();
        long step = Twin.whole(STEP_NANOS / WarmUp.run(crew));
        System.gc();
        long heap = Runtime.getRuntime().totalMemory(), free = Runtime.getRuntime().freeMemory();
        for (DataInputStream requests = new DataInputStream(System.in); ; ) {
            long left = requests.readLong(), nanos = 0, tenured = 0, allocated = allocated();
            long collections = collections(), cycles = oldCollections();
            CpuTimes before = new CpuTimes();
            for (; left > 0; left -= step) {
                long used = old.getUsage().getUsed();
                nanos += crew.run(Math.min(left, step));
                tenured += Math.max(old.getUsage().getUsed() - used, 0);
            }
            // G1 before JDK 21 does not count its cycles, but filling the old space takes one.
            cycles = Math.max(oldCollections() - cycles, tenured / old.getUsage().getMax());
            ByteBuffer counters = ByteBuffer.allocate(8 * Long.BYTES);
            counters.asLongBuffer().put(new long[] {nanos, new CpuTimes().nanosSince(before),
                    allocated() - allocated, collections() - collections, cycles, tenured, heap,
                    heap - free});
            new FileOutputStream(FileDescriptor.in).write(counters.array());
        }
    }

    private static long allocated() {
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        long own = Thread.currentThread().getId();
        return Arrays.stream(threads.getAllThreadIds()).filter(id -> id != own)
                .map(threads::getThreadAllocatedBytes).sum();
    }

    /** ZGC, and G1 from JDK 21, also have beans for the pauses within their cycles. */
    private static long collections() {
        return count("(?!.* Pauses|G1 Concurrent GC).*");
    }

    /** A cycle of G1 has two pauses. */
    private static long oldCollections() {
        return count(".*MarkSweep.*|G1 Old Generation|ZGC (Major )?Cycles")
                + count("G1 Concurrent GC") / 2;
    }

    private static long count(String names) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(each -> each.getName().matches(names) ? each.getCollectionCount() : 0)
                .sum();
    }
}

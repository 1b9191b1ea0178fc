import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/** Answers the harness's calibrate and sample requests with a twin. Arguments are NAME=VALUE. */
public final class Sample {
    private static final long WARM_UP_NANOS = 700_000_000, PATIENCE_NANOS = 3_000_000_000L;
    private static final int WARM_UP_RUNS = 4, ENOUGH_COLLECTIONS = 8;

    /** A probe that fills less of the heap than this does not allocate enough to matter. */
    private static final double NEGLIGIBLE_SHARE = 0.035;

    private Sample() {}

    public static void main(String[] arguments) {
        Reply reply = new Reply().put("status", "ok");
        try {
            for (String argument : arguments) {
                String[] pair = argument.split("=", 2);
                Twin.SETTINGS.putIfAbsent(pair[0], pair[1]);
            }
            if (Twin.text("--heaprig").equals("calibrate")) {
                calibrate(reply);
            } else {
                sample(reply);
            }
            reply.send();
        } catch (Throwable failure) {
            Reply.abandon(failure);
        }
    }

    private static Crew newCrew() throws ReflectiveOperationException {
        StringBuilder name = new StringBuilder(Twin.text("strategy").equals("netty") ? "Netty" : "");
        for (String word : Twin.text("benchmark").replace('/', '-').split("-")) {
            name.append(Character.toUpperCase(word.charAt(0))).append(word.substring(1));
        }
        return new Crew(Class.forName(name.toString()));
    }

    private static long whole(double operations) {
        long granule = Twin.number("granule");
        return Math.max(1, (long) Math.ceil(operations / granule)) * granule;
    }

    /**
     * Many short runs get the twin's methods compiled whole. Returns the nanoseconds that one
     * operation then took.
     */
    private static double warmUp(Crew crew) {
        long operations = whole(1);
        long began = System.nanoTime();
        for (int runs = 1; ; runs++) {
            long nanos = crew.run(operations);
            if (runs >= WARM_UP_RUNS && System.nanoTime() - began >= WARM_UP_NANOS) {
                return (double) nanos / operations;
            }
            operations *= nanos < WARM_UP_NANOS / 100 ? 2 : 1;
        }
    }

    private static long collections() {
        long sum = 0;
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            // ZGC has beans for its pauses as well as for its cycles.
            sum += bean.getName().endsWith("Pauses") ? 0 : bean.getCollectionCount();
        }
        return sum;
    }

    private static void calibrate(Reply reply) throws Exception {
        long fixed = Twin.number("fixed_operations");
        if (fixed != 0) {
            reply.put("operations", fixed).put("expected_ns", Twin.number("minimum_ns"));
            return;
        }
        long began = System.nanoTime();
        Crew crew = newCrew();
        long probe = whole(WARM_UP_NANOS / 2 / warmUp(crew));
        long preparingNanos = System.nanoTime() - began;
        Runtime runtime = Runtime.getRuntime();
        double collections = -collections();
        double freeBytes = runtime.freeMemory();
        double probeNanos = crew.run(probe);
        double filledShare = (freeBytes - runtime.freeMemory()) / runtime.totalMemory();
        collections += collections();
        if (collections == 0 && filledShare > NEGLIGIBLE_SHARE) {
            collections = filledShare;
        }
        double wantedNanos =
                Math.max(
                        Math.max(Twin.number("target_ns"), Twin.number("minimum_ns")),
                        1.2 * Twin.number("least_ns"));
        if (collections > 0) {
            double collectingNanos = probeNanos * ENOUGH_COLLECTIONS / collections;
            wantedNanos = Math.max(wantedNanos, Math.min(collectingNanos, PATIENCE_NANOS));
        }
        reply.put("operations", whole(probe * wantedNanos / probeNanos));
        reply.put("expected_ns", preparingNanos + (long) wantedNanos);
    }

    private static void sample(Reply reply) throws Exception {
        long operations = whole(Twin.number("operations"));
        Crew crew = newCrew();
        if (Twin.number("fixed_operations") == 0) {
            warmUp(crew);
        }
        Reply metrics = measure(crew, operations);
        Runtime runtime = Runtime.getRuntime();
        metrics.put("heap_committed", runtime.totalMemory());
        crew.tearDown();
        reply.put("operations", operations).put("threads", Twin.number("threads"));
        reply.put("start_ns", crew.startNanos).put("end_ns", crew.endNanos);
        reply.put("metrics", metrics);
        reply.put(
                "effective",
                new Reply()
                        .put("affinity", Kernel.affinity())
                        .put("processors", Integer.toString(runtime.availableProcessors()))
                        .put("heap", Long.toString(runtime.totalMemory()))
                        .put("java", System.getProperty("java.runtime.version")));
    }

    private static Reply measure(Crew crew, long operations) throws Exception {
        String cpuStat = Twin.text("cpu_stat");
        long throttledNanos = cpuStat != null ? -Kernel.throttledNanos(cpuStat) : 0;
        Kernel.cpuNanos(); // Its first call loads classes.
        long cpuNanos = -Kernel.cpuNanos();
        double nanos = crew.run(operations);
        cpuNanos += Kernel.cpuNanos();
        double all = (double) operations * crew.size();
        Reply metrics = new Reply();
        if (cpuStat != null) {
            metrics.put("throttled", throttledNanos + Kernel.throttledNanos(cpuStat));
        }
        metrics.put("peak_rss", 1024 * Kernel.status("VmHWM:"));
        metrics.put("thread_count", Kernel.status("Threads:"));
        metrics.put("time", crew.ownTimeNanos > 0 ? crew.ownTimeNanos / all : nanos / operations);
        metrics.put("throughput", all * 1e9 / nanos);
        // A compiler thread that ends takes its time with it.
        return cpuNanos > 0 ? metrics.put("cpu_time", cpuNanos / all) : metrics;
    }
}

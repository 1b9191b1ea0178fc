import java.io.IOException;

/** Answers the harness's calibrate and sample requests with a twin. Arguments are NAME=VALUE. */
public final class Sample {
    private Sample() {}

    public static void main(String[] arguments) {
        Reply reply = new Reply().put("status", "ok");
        try {
            for (String argument : arguments) {
                String[] pair = argument.split("=", 2);
                Twin.SETTINGS.putIfAbsent(pair[0], pair[1]);
            }
            if (Twin.text("--heaprig").equals("calibrate")) {
                Trials.serve(newCrew());
            }
            sample(reply);
            reply.send();
        } catch (Throwable failure) {
            Reply.abandon(failure);
        }
    }

    private static Crew newCrew() throws ReflectiveOperationException {
        StringBuilder name = new StringBuilder();
        for (String word : Twin.text("benchmark").replace('/', '-').split("-")) {
            name.append(Character.toUpperCase(word.charAt(0))).append(word.substring(1));
        }
        return new Crew(Class.forName(name.toString()));
    }

    private static void sample(Reply reply) throws Exception {
        long operations = Twin.whole(Twin.number("operations"));
        Crew crew = newCrew();
        WarmUp.run(crew);
        Runtime runtime = Runtime.getRuntime();
        Reply metrics = measure(crew, operations);
        reply.put("metrics", metrics.put("heap_committed", runtime.totalMemory()));
        crew.tearDown();
        reply.put("operations", operations).put("threads", Twin.number("threads"));
        reply.put("start_ns", crew.startNanos).put("end_ns", crew.endNanos);
        reply.put(
                "effective",
                Twin.EFFECTIVE
                        .put("affinity", Kernel.affinity())
                        .put("processors", Integer.toString(runtime.availableProcessors()))
                        .put("heap", Long.toString(runtime.totalMemory()))
                        .put("java", System.getProperty("java.runtime.version")));
    }

    private static Reply measure(Crew crew, long operations) throws IOException {
        String cpuStat = Twin.text("cpu_stat");
        long throttledNanos = cpuStat != null ? -Kernel.throttledNanos(cpuStat) : 0;
        CpuTimes before = new CpuTimes();
        double nanos = crew.run(operations);
        long cpuNanos = new CpuTimes().nanosSince(before);
        double all = (double) operations * crew.size();
        Reply metrics = new Reply();
        if (cpuStat != null) {
            metrics.put("throttled", throttledNanos + Kernel.throttledNanos(cpuStat));
        }
        metrics.put("peak_rss", Kernel.peakResidentBytes());
        metrics.put("thread_count", Kernel.status("Threads:"));
        metrics.put("time", crew.ownTimeNanos > 0 ? crew.ownTimeNanos / all : nanos / operations);
        metrics.put("throughput", all * 1e9 / nanos);
        // A kernel that is built without schedstat gives no CPU times.
        return cpuNanos > 0 ? metrics.put("cpu_time", cpuNanos / all) : metrics;
    }
}

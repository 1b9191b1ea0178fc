import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.StringJoiner;
import java.util.StringTokenizer;

/** What the kernel knows of this process. The management beans would add to its footprint. */
final class Kernel {
    private Kernel() {}

    /** The word after `key` in a file, or null. */
    private static String field(String path, String key) throws IOException {
        for (StringTokenizer words = words(path); words.hasMoreTokens(); ) {
            if (words.nextToken().equals(key)) {
                return words.nextToken();
            }
        }
        return null;
    }

    static long status(String key) throws IOException {
        return Long.parseLong(field("/proc/self/status", key));
    }

    static long statusBytes(String key) throws IOException {
        return 1024 * status(key);
    }

    /**
     * ZGC without generations maps its heap, which is shared memory, three times, and VmHWM counts
     * each. A fixed heap is never given back, so what is resident in the end stands for its peak.
     */
    static long peakResidentBytes() throws IOException {
        long peak = statusBytes("VmHWM:"), shared = statusBytes("RssShmem:");
        String once = shared > 0 ? field("/proc/self/smaps_rollup", "Pss_Shmem:") : null;
        long repeated = once != null ? shared - 1024 * Long.parseLong(once) : 0;
        return repeated > 0 ? statusBytes("VmRSS:") - repeated : peak;
    }

    static long throttledNanos(String cpuStat) throws IOException {
        String microseconds = field(cpuStat, "throttled_usec");
        return microseconds != null
                ? 1000 * Long.parseLong(microseconds)
                : Long.parseLong(field(cpuStat, "throttled_time"));
    }

    /** As "0,1". */
    static String affinity() throws IOException {
        StringJoiner cpus = new StringJoiner(",");
        for (String range : field("/proc/self/status", "Cpus_allowed_list:").split(",")) {
            String[] ends = range.split("-");
            int last = Integer.parseInt(ends[ends.length - 1]);
            for (int cpu = Integer.parseInt(ends[0]); cpu <= last; cpu++) {
                cpus.add(Integer.toString(cpu));
            }
        }
        return cpus.toString();
    }

    static StringTokenizer words(String path) throws IOException {
        try (FileInputStream file = new FileInputStream(path)) {
            return new StringTokenizer(new String(file.readAllBytes(), StandardCharsets.UTF_8));
        }
    }
}

import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * What each thread has used so far; the JDK's own figure moves in steps of 10 ms. The thread that
 * asks is left out, and so is one that ends between two readings, as an idle compiler does.
 */
final class CpuTimes {
    private static final String THREADS = "/proc/self/task/";

    private final Map<String, Long> nanos = new HashMap<>();

    CpuTimes() throws IOException {
        String asking = new File("/proc/thread-self").getCanonicalFile().getName();
        for (String thread : new File(THREADS).list()) {
            String used = firstWord(thread, "/schedstat");
            if (used != null && !thread.equals(asking)) {
                nanos.put(thread, Long.valueOf(used));
            }
        }
    }

    long nanosSince(CpuTimes earlier) {
        long sum = 0;
        for (String thread : nanos.keySet()) {
            sum += nanosSince(earlier, thread);
        }
        return sum;
    }

    long compilingNanosSince(CpuTimes earlier) {
        long sum = 0;
        for (String thread : nanos.keySet()) {
            String name = firstWord(thread, "/comm");
            sum += "C1".equals(name) || "C2".equals(name) ? nanosSince(earlier, thread) : 0;
        }
        return sum;
    }

    private long nanosSince(CpuTimes earlier, String thread) {
        return nanos.get(thread) - earlier.nanos.getOrDefault(thread, 0L);
    }

    private static String firstWord(String thread, String file) {
        try {
            return Kernel.words(THREADS + thread + file).nextToken();
        } catch (IOException threadHasEnded) {
            return null;
        }
    }
}

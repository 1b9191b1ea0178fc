import java.util.HashMap;
import java.util.Map;

/**
 * One thread of a benchmark's Java twin; the steps are those of heaprig/bench.h. Keep the hot loop
 * in a method named lap, which {@link #run} calls many times and the JVM compiles by itself, and
 * parameters in static final fields. An exception fails the sample.
 */
abstract class Twin {
    static final Map<String, String> SETTINGS = new HashMap<>();

    /** The settings that took effect, as text, for the sample's record. */
    static final Reply EFFECTIVE = new Reply();

    /** From 0. Set before {@link #setUp}. */
    int index;

    /** If {@link #run} also waits, it adds up its operations' own time here. */
    long ownTimeNanos;

    void setUp() throws Exception {}

    abstract void run(long operations) throws Exception;

    void tearDown() throws Exception {}

    /** A parameter, or "strategy", or "threads". */
    static String text(String name) {
        return SETTINGS.get(name);
    }

    static long number(String name) {
        return Long.parseLong(SETTINGS.getOrDefault(name, "0"));
    }

    /** `operations` rounded up to whole granules. */
    static long whole(double operations) {
        long granule = number("granule");
        return Math.max(1, (long) Math.ceil(operations / granule)) * granule;
    }

    static void check(boolean holds, String failure) {
        if (!holds) {
            throw new IllegalStateException(failure);
        }
    }

    /** Starts a further thread. */
    static void spawn(Runnable body) {
        Thread thread = BufferSource.CHOSEN.newThread(body);
        thread.setDaemon(true);
        thread.start();
    }
}

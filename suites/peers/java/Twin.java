import java.util.HashMap;
import java.util.Map;

/**
 * One thread of a benchmark's Java twin; the steps are those of heaprig/bench.h. Keep the hot loop
 * in a method that {@link #run} calls many times, so that it is compiled whole, and parameters in
 * static final fields. An exception fails the sample.
 */
abstract class Twin {
    static final Map<String, String> SETTINGS = new HashMap<>();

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

    static void check(boolean holds, String failure) {
        if (!holds) {
            throw new IllegalStateException(failure);
        }
    }

    /** Starts a further thread. Netty's caches are fastest on a thread of its own class. */
    static Thread spawn(Runnable body) throws ReflectiveOperationException {
        Thread thread =
                text("strategy").equals("netty")
                        ? (Thread)
                                Class.forName("io.netty.util.concurrent.FastThreadLocalThread")
                                        .getConstructor(Runnable.class)
                                        .newInstance(body)
                        : new Thread(body);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}

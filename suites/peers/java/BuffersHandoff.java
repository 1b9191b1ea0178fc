import java.util.concurrent.atomic.AtomicLongArray;

final class BuffersHandoff extends Twin {
    private static final BufferSource SOURCE = BufferSource.CHOSEN;
    private static final int SIZE = (int) number("size");
    private static final int SLOTS = 256, BATCH = 32, SPINS = 1024;

    /** Positions in {@link #progress}, on cache lines of their own. */
    private static final int SENT = 16, GIVEN_UP = 32;

    private final AtomicLongArray progress = new AtomicLongArray(48);
    private final Object[] ring = new Object[SLOTS];

    private void await(int counter, long count) {
        for (int spins = 1; progress.getAcquire(counter) < count; spins++) {
            if (spins % SPINS == 0) {
                Thread.yield();
            }
        }
    }

    private void sendBatch(long first) {
        await(GIVEN_UP, first + BATCH - SLOTS);
        for (int i = 0; i < BATCH; i++) {
            Object buffer = SOURCE.get(SIZE);
            SOURCE.putByte(buffer, 0, i);
            ring[(int) (first + i) & (SLOTS - 1)] = buffer;
        }
        progress.setRelease(SENT, first + BATCH);
    }

    private void receiveBatch(long first) {
        await(SENT, first + BATCH);
        for (int i = 0; i < BATCH; i++) {
            SOURCE.giveUp(ring, (int) (first + i) & (SLOTS - 1));
        }
        progress.setRelease(GIVEN_UP, first + BATCH);
    }

    /** Until the process ends. */
    private void receive() {
        try {
            for (long next = 0; ; next += BATCH) {
                receiveBatch(next);
            }
        } catch (Throwable failure) {
            Reply.abandon(failure);
        }
    }

    @Override
    void setUp() {
        spawn(this::receive);
    }

    @Override
    void run(long operations) {
        long next = progress.get(SENT);
        for (long end = next + operations; next < end; next += BATCH) {
            sendBatch(next);
        }
        await(GIVEN_UP, next);
    }
}

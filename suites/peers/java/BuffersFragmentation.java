final class BuffersFragmentation extends Twin {
    private static final BufferSource SOURCE = BufferSource.CHOSEN;
    private static final int BURST_BYTES = 16 << 20, SMALLEST = 512, LARGEST = 32768;
    private static final int SIZE_FACTOR = 4, SURVIVOR_GAP = 64;
    private static final int ROUND =
            BURST_BYTES / 512 + BURST_BYTES / 2048 + BURST_BYTES / 8192 + BURST_BYTES / 32768;

    private final Object[] burst = new Object[BURST_BYTES / SMALLEST];
    private final Object[] survivors = new Object[6 * ROUND / SURVIVOR_GAP];
    private long survived;

    private void burst(int size) {
        int brief = 0;
        for (int i = 0; i < BURST_BYTES / size; i++) {
            if (i % SURVIVOR_GAP != 0) {
                burst[brief++] = SOURCE.stock(size);
                continue;
            }
            int slot = (int) (survived % survivors.length);
            if (survived++ >= survivors.length) {
                SOURCE.giveUp(survivors, slot);
            }
            survivors[slot] = SOURCE.stock(size);
        }
        for (int slot = 0; slot < brief; slot++) {
            SOURCE.giveUp(burst, slot);
        }
    }

    @Override
    void run(long operations) {
        for (long rounds = operations / ROUND; rounds > 0; rounds--) {
            for (int size = SMALLEST; size <= LARGEST; size *= SIZE_FACTOR) {
                burst(size);
            }
        }
    }
}

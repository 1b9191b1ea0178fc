import java.nio.ByteBuffer;

final class SliceRandom extends SliceReader {
    private static final int READS = 4096;

    private final int[] indexes = new int[READS];
    private int expected;

    @Override
    void setUp() {
        int state = 1;
        for (int i = 0; i < READS; i++) {
            state = state * 1664525 + 1013904223;
            int element = (state >>> 16) % INTS;
            indexes[i] = element * Integer.BYTES;
            expected += element;
        }
    }

    private static int sumAt(ByteBuffer buffer, int[] indexes) {
        int sum = 0;
        for (int index : indexes) {
            sum += buffer.getInt(index);
        }
        return sum;
    }

    @Override
    void run(long operations) {
        for (long laps = operations / READS; laps > 0; laps--) {
            check(sumAt(buffer, indexes) == expected, "the ints add up wrongly");
        }
    }
}

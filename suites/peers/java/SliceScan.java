import java.nio.ByteBuffer;

final class SliceScan extends SliceReader {
    private static int sumInOrder(ByteBuffer buffer) {
        int sum = 0;
        for (int index = 0; index < BYTES; index += Integer.BYTES) {
            sum += buffer.getInt(index);
        }
        return sum;
    }

    @Override
    void run(long operations) {
        for (long laps = operations / INTS; laps > 0; laps--) {
            check(sumInOrder(buffer) == INTS * (INTS - 1) / 2, "the ints add up wrongly");
        }
    }
}

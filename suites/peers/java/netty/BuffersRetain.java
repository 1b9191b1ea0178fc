import io.netty.buffer.ByteBuf;

/** Netty counts in the same way whether or not the buffer has been lent. */
final class BuffersRetain extends Twin {
    private static final int LAP = 256;

    private ByteBuf buffer;

    private static void lap(ByteBuf buffer) {
        for (int i = 0; i < LAP; i++) {
            buffer.retain();
            buffer.release();
        }
    }

    @Override
    void setUp() {
        buffer = (ByteBuf) BufferSource.CHOSEN.get(256);
    }

    @Override
    void run(long operations) {
        for (long laps = operations / LAP; laps > 0; laps--) {
            lap(buffer);
        }
    }

    @Override
    void tearDown() {
        check(buffer.release(), "the buffer's count did not come back to 1");
    }
}

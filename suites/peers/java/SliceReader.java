import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** What slice/scan and slice/random read: a buffer whose ints count up from 0. */
abstract class SliceReader extends Twin {
    static final int BYTES = 64 * 1024, INTS = BYTES / Integer.BYTES;

    final ByteBuffer buffer =
            text("backing").equals("direct")
                    ? ByteBuffer.allocateDirect(BYTES)
                    : ByteBuffer.allocate(BYTES);

    SliceReader() {
        buffer.order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < INTS; i++) {
            buffer.putInt(i * Integer.BYTES, i);
        }
    }
}

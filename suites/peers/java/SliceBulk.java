import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/**
 * Equals, compare and search are the JDK's intrinsics. It has none for xxHash64 or for counting
 * code points in bytes, so those work on eight bytes at a time, as Airlift's Slice does.
 */
final class SliceBulk extends Twin {
    private static final int EQUALS = 0, COMPARE = 1, SEARCH = 2, HASH = 3;
    private static final int OPERATION =
            List.of("equals", "compare", "search", "hash", "utf8-count").indexOf(text("operation"));
    private static final int SIZE = (int) number("size"), LAP = 1024;
    private static final int SHORT_BYTES = 8192, CALLS_TO_COMPILE = 20_000;

    /** As many words as a byte can count. */
    private static final int BLOCK_BYTES = 255 * Long.BYTES;

    private static final String SENTENCE =
            "the quick brown fox jumps over the lazy dog, gr\u00f6\u00dfer als \uc5ec\uc6b0. ";

    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long PRIME1 = 0x9E3779B185EBCA87L, PRIME2 = 0xC2B2AE3D27D4EB4FL;
    private static final long PRIME3 = 0x165667B19E3779F9L, PRIME4 = 0x85EBCA77C2B2AE63L;
    private static final long PRIME5 = 0x27D4EB2F165667C5L;

    /** Volatile, or the compiler could do the work once for a whole lap. */
    private volatile byte[] text;

    private volatile String latin1Text;
    private byte[] other;
    private String pattern = "the end.";
    private long expected;

    /** Only compiled code has the intrinsics, and a long text takes too few calls to get it. */
    @Override
    void setUp() {
        if (OPERATION <= SEARCH && SIZE > SHORT_BYTES) {
            prepare(SHORT_BYTES);
            run(CALLS_TO_COMPILE);
        }
        prepare(SIZE);
    }

    private void prepare(int size) {
        byte[] sentence = SENTENCE.getBytes(StandardCharsets.UTF_8);
        int body = size - pattern.length();
        long codePoints = 0;
        other = new byte[size];
        for (int i = 0; i < size; i++) {
            other[i] = i < body ? sentence[i % sentence.length] : (byte) pattern.charAt(i - body);
            codePoints += (other[i] & 0xC0) != 0x80 ? 1 : 0;
        }
        text = other.clone();
        latin1Text = OPERATION == SEARCH ? new String(text, StandardCharsets.ISO_8859_1) : null;
        if (OPERATION == COMPARE) {
            other[size - 1] = '?';
        }
        if (OPERATION == HASH) {
            check(hash(sentence) == 0x299C4191E6CE7B24L, "this is not xxHash64");
        }
        expected =
                switch (OPERATION) {
                    case EQUALS, COMPARE -> 1;
                    case SEARCH -> body;
                    case HASH -> hash(other);
                    default -> codePoints;
                };
    }

    private static long round(long lane, long word) {
        return Long.rotateLeft(lane + word * PRIME2, 31) * PRIME1;
    }

    private static long merge(long hash, long lane) {
        return (hash ^ round(0, lane)) * PRIME1 + PRIME4;
    }

    private static long hashStripes(byte[] bytes) {
        long a = PRIME1 + PRIME2, b = PRIME2, c = 0, d = -PRIME1;
        for (int i = 0; i <= bytes.length - 32; i += 32) {
            a = round(a, (long) LONGS.get(bytes, i));
            b = round(b, (long) LONGS.get(bytes, i + 8));
            c = round(c, (long) LONGS.get(bytes, i + 16));
            d = round(d, (long) LONGS.get(bytes, i + 24));
        }
        long hash = Long.rotateLeft(a, 1) + Long.rotateLeft(b, 7);
        hash += Long.rotateLeft(c, 12) + Long.rotateLeft(d, 18);
        return merge(merge(merge(merge(hash, a), b), c), d);
    }

    private static long hash(byte[] bytes) {
        long hash = (bytes.length >= 32 ? hashStripes(bytes) : PRIME5) + bytes.length;
        int i = bytes.length & -32;
        for (; i <= bytes.length - 8; i += 8) {
            long word = (long) LONGS.get(bytes, i);
            hash = Long.rotateLeft(hash ^ round(0, word), 27) * PRIME1 + PRIME4;
        }
        if (i <= bytes.length - 4) {
            long word = Integer.toUnsignedLong((int) INTS.get(bytes, i));
            hash = Long.rotateLeft(hash ^ word * PRIME1, 23) * PRIME2 + PRIME3;
            i += 4;
        }
        for (; i < bytes.length; i++) {
            hash = Long.rotateLeft(hash ^ (bytes[i] & 0xFF) * PRIME5, 11) * PRIME1;
        }
        hash = (hash ^ hash >>> 33) * PRIME2;
        hash = (hash ^ hash >>> 29) * PRIME3;
        return hash ^ hash >>> 32;
    }

    /** The top bit of each byte of `word` that continues a code point. */
    private static long continuationBits(long word) {
        return word & ~(word << 1) & 0x8080808080808080L;
    }

    /** A count in each byte of a word. The compiler vectorises this, but not a sum of bitCounts. */
    private static int continuationsInBlock(byte[] bytes, int start) {
        long counts = 0;
        for (int i = start; i < start + BLOCK_BYTES; i += 8) {
            counts += continuationBits((long) LONGS.get(bytes, i)) >>> 7;
        }
        long pairs = (counts & 0x00FF00FF00FF00FFL) + (counts >>> 8 & 0x00FF00FF00FF00FFL);
        return (int) (pairs * 0x0001000100010001L >>> 48);
    }

    private static long countCodePoints(byte[] bytes) {
        int continuations = 0;
        int i = 0;
        for (; i <= bytes.length - BLOCK_BYTES; i += BLOCK_BYTES) {
            continuations += continuationsInBlock(bytes, i);
        }
        for (; i <= bytes.length - 8; i += 8) {
            continuations += Long.bitCount(continuationBits((long) LONGS.get(bytes, i)));
        }
        for (; i < bytes.length; i++) {
            continuations += (bytes[i] & 0xC0) == 0x80 ? 1 : 0;
        }
        return bytes.length - continuations;
    }

    private long perform() {
        return switch (OPERATION) {
            case EQUALS -> Arrays.equals(text, other) ? 1 : 0;
            case COMPARE -> Arrays.compareUnsigned(text, other) < 0 ? 1 : 0;
            case SEARCH -> latin1Text.indexOf(pattern);
            case HASH -> hash(text);
            default -> countCodePoints(text);
        };
    }

    private void lap(int operations) {
        for (int i = 0; i < operations; i++) {
            check(perform() == expected, "the operation gave a wrong answer");
        }
    }

    @Override
    void run(long operations) {
        for (; operations > 0; operations -= LAP) {
            lap((int) Math.min(operations, LAP));
        }
    }
}

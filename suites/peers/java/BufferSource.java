import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;

/** The twin of suites/buffers/strategies.h. The source is a constant, so its calls are inlined. */
abstract class BufferSource {
    static final BufferSource CHOSEN = choose(Twin.text("strategy"));

    abstract Object get(int size);

    abstract void putByte(Object buffer, int index, int value);

    /** The buffer's bytes, for a channel. */
    abstract ByteBuffer nio(Object buffer);

    abstract void giveUp(Object buffer);

    /** Gets a buffer and writes to each 4 KiB of it. */
    final Object stock(int size) {
        Object buffer = get(size);
        for (int index = 0; index < size; index += 4096) {
            putByte(buffer, index, 1);
        }
        return buffer;
    }

    Thread newThread(Runnable body) {
        return new Thread(body);
    }

    /** The collector needs the slot cleared. */
    void giveUp(Object[] shelf, int slot) {
        Object buffer = shelf[slot];
        shelf[slot] = null;
        giveUp(buffer);
    }

    private static BufferSource choose(String strategy) {
        return switch (strategy) {
            case "netty" -> netty();
            case "hotspot-direct-explicit" -> new Cleaned();
            default -> new Dropped();
        };
    }

    /** By name, since the twins also build without Netty. */
    private static BufferSource netty() {
        try {
            Class<?> source = Class.forName("NettySource");
            return (BufferSource) source.getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException | NoClassDefFoundError failure) {
            throw new IllegalStateException(
                    "cannot load Netty (" + failure + "); install libnetty-java, or list the jars"
                            + " of netty-buffer and netty-common in $HEAPRIG_NETTY");
        }
    }

    private static class Dropped extends BufferSource {
        @Override
        Object get(int size) {
            return ByteBuffer.allocateDirect(size);
        }

        @Override
        void putByte(Object buffer, int index, int value) {
            ((ByteBuffer) buffer).put(index, (byte) value);
        }

        @Override
        ByteBuffer nio(Object buffer) {
            return (ByteBuffer) buffer;
        }

        @Override
        void giveUp(Object buffer) {}
    }

    private static final class Cleaned extends Dropped {
        private static final MethodHandle CLEAN;

        static {
            try {
                Class<?> unsafe = Class.forName("sun.misc.Unsafe");
                Field instance = unsafe.getDeclaredField("theUnsafe");
                instance.setAccessible(true);
                MethodType type = MethodType.methodType(void.class, ByteBuffer.class);
                CLEAN =
                        MethodHandles.lookup()
                                .findVirtual(unsafe, "invokeCleaner", type)
                                .bindTo(instance.get(null));
            } catch (ReflectiveOperationException failure) {
                throw new IllegalStateException(failure);
            }
        }

        @Override
        void giveUp(Object buffer) {
            try {
                CLEAN.invokeExact((ByteBuffer) buffer);
            } catch (Throwable failure) {
                throw new IllegalStateException(failure);
            }
        }
    }
}

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.nio.ByteBuffer;

/** The default allocator of the Netty on the class path: pooled in 4.1, adaptive in 4.2. */
final class NettySource extends BufferSource {
    private static final ByteBufAllocator ALLOCATOR = ByteBufAllocator.DEFAULT;

    NettySource() {
        String version = ByteBuf.class.getPackage().getImplementationVersion();
        Twin.EFFECTIVE.put("netty", version != null ? version : "unknown");
        Twin.EFFECTIVE.put("netty_allocator", ALLOCATOR.getClass().getSimpleName());
        Twin.EFFECTIVE.put("netty_pools", Boolean.toString(ALLOCATOR.isDirectBufferPooled()));
    }

    /** Netty's caches are fastest on a thread of its own class. */
    @Override
    Thread newThread(Runnable body) {
        return new FastThreadLocalThread(body);
    }

    @Override
    Object get(int size) {
        return ALLOCATOR.directBuffer(size, size);
    }

    @Override
    void putByte(Object buffer, int index, int value) {
        ((ByteBuf) buffer).setByte(index, value);
    }

    @Override
    ByteBuffer nio(Object buffer) {
        ByteBuf netty = (ByteBuf) buffer;
        return netty.internalNioBuffer(0, netty.capacity());
    }

    @Override
    void giveUp(Object buffer) {
        ((ByteBuf) buffer).release();
    }

    /** As with our pool, the slot is left alone: a store would take its line from the sender. */
    @Override
    void giveUp(Object[] shelf, int slot) {
        giveUp(shelf[slot]);
    }
}

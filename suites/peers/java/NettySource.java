import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;

/** The default allocator of whichever Netty is on the class path: pooled in 4.1, adaptive in 4.2. */
final class NettySource extends BufferSource {
    static {
        // By default its thread caches stop at 32 KiB.
        System.setProperty("io.netty.allocator.maxCachedBufferCapacity", "262144");
    }

    static final ByteBufAllocator ALLOCATOR = ByteBufAllocator.DEFAULT;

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
}

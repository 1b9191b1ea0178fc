final class NettyBuffersCycle extends BuffersCycle {}

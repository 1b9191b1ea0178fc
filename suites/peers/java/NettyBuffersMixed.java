final class NettyBuffersMixed extends BuffersMixed {}

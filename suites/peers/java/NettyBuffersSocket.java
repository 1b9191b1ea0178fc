final class NettyBuffersSocket extends BuffersSocket {}

final class NettyBuffersFragmentation extends BuffersFragmentation {}

final class NettyBuffersHandoff extends BuffersHandoff {}

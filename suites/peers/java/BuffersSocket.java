import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;

final class BuffersSocket extends Twin {
    private static final BufferSource SOURCE = BufferSource.CHOSEN;
    private static final int SIZE = (int) number("size");

    private SocketChannel writing, reading;

    /** Java has no socketpair, but a connected pair of Unix sockets is the same thing. */
    @Override
    void setUp() throws IOException {
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            var address = (UnixDomainSocketAddress) server.bind(null).getLocalAddress();
            writing = SocketChannel.open(address);
            reading = server.accept();
            Files.delete(address.getPath());
        }
        writing.configureBlocking(false);
        reading.configureBlocking(false);
    }

    /** The compiler turns this loop into vector stores. */
    private static void fill(ByteBuffer bytes, byte value) {
        long word = (value & 0xffL) * 0x0101010101010101L;
        int index = 0;
        for (; index <= SIZE - Long.BYTES; index += Long.BYTES) {
            bytes.putLong(index, word);
        }
        for (; index < SIZE; index++) {
            bytes.put(index, value);
        }
    }

    private void echo(byte value) throws IOException {
        Object sent = SOURCE.get(SIZE), received = SOURCE.get(SIZE);
        ByteBuffer source = SOURCE.nio(sent), target = SOURCE.nio(received);
        fill(source.slice(), value);
        while (target.hasRemaining()) {
            if (source.hasRemaining()) {
                writing.write(source);
            }
            reading.read(target);
        }
        check(target.get(target.limit() - 1) == value, "other bytes arrived than were sent");
        SOURCE.giveUp(sent);
        SOURCE.giveUp(received);
    }

    @Override
    void run(long operations) throws IOException {
        for (long i = 0; i < operations; i++) {
            echo((byte) i);
        }
    }
}

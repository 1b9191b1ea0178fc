import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** A JSON object for the harness, as harness/bench/protocol.h describes. */
final class Reply {
    /** Given up when the heap is full, so that saying so can succeed. */
    private static byte[] reserve = new byte[256 * 1024];

    private final StringBuilder members = new StringBuilder();

    /** `value` is a Number, a String or a Reply. */
    Reply put(String key, Object value) {
        members.append(members.length() == 0 ? "\"" : ", \"").append(key).append("\": ");
        members.append(value instanceof String text ? quoted(text) : value);
        return this;
    }

    @Override
    public String toString() {
        return "{" + members + "}";
    }

    /** Ends the process. */
    void send() {
        try (FileOutputStream file = new FileOutputStream(System.getenv("HEAPRIG_REPLY"))) {
            file.write(toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }

    static synchronized void abandon(Throwable failure) {
        reserve = null;
        try {
            if (failure instanceof ExceptionInInitializerError) {
                failure = failure.getCause();
            }
            boolean exhausted = failure instanceof OutOfMemoryError;
            new Reply()
                    .put("status", exhausted ? "oom" : "failed")
                    .put("message", failure.toString())
                    .send();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char each : text.toCharArray()) {
            quoted.append(each == '"' || each == '\\' ? "\\" : "").append(each < ' ' ? ' ' : each);
        }
        return quoted.append('"').toString();
    }
}

import java.io.FileInputStream;
import java.io.IOException;

/** The twin of runtime/idle.c. */
public final class Idle {
    private Idle() {}

    public static void main(String[] arguments) throws IOException {
        try (FileInputStream status = new FileInputStream("/proc/self/status")) {
            System.out.write(status.readAllBytes());
        }
        System.out.flush();
    }
}

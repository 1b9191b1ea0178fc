import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Arena.ofConfined, by constant method handles, since the twins also build with JDK 17. */
final class ConfinedArena {
    private static final MethodHandle OPEN, ALLOCATE, PUT_BYTE;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            Class<?> arena = Class.forName("java.lang.foreign.Arena");
            Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
            Class<?> layout = Class.forName("java.lang.foreign.ValueLayout");
            Class<?> ofByte = Class.forName("java.lang.foreign.ValueLayout$OfByte");
            OPEN =
                    lookup.findStatic(arena, "ofConfined", methodType(arena))
                            .asType(methodType(AutoCloseable.class));
            ALLOCATE =
                    lookup.findVirtual(arena, "allocate", methodType(segment, long.class))
                            .asType(methodType(Object.class, AutoCloseable.class, long.class));
            MethodHandle set =
                    lookup.findVirtual(
                            segment, "set", methodType(void.class, ofByte, long.class, byte.class));
            Object javaByte = layout.getField("JAVA_BYTE").get(null);
            PUT_BYTE =
                    MethodHandles.insertArguments(set, 1, javaByte, 0L)
                            .asType(methodType(void.class, Object.class, byte.class));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    static void cycle(long size, byte value) {
        try (AutoCloseable arena = (AutoCloseable) OPEN.invokeExact()) {
            PUT_BYTE.invokeExact((Object) ALLOCATE.invokeExact(arena, size), value);
        } catch (Error failure) {
            throw failure;
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
    }
}

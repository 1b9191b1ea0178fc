import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads of a twin, which take each step together. */
final class Crew {
    private enum Step { RUN, TEAR_DOWN }

    private final Member[] members;
    private final Phaser phaser;
    private final AtomicInteger linedUp = new AtomicInteger();
    private Step step;
    private long operations;

    /** Of the latest run: from the first thread's start to the last one's end. */
    long startNanos, endNanos;

    /** Of the latest run: what the twins timed themselves, if they did. */
    long ownTimeNanos;

    Crew(Class<?> twin) {
        members = new Member[Twin.number("single_driver") != 0 ? 1 : (int) Twin.number("threads")];
        phaser = new Phaser(members.length + 1);
        for (int i = 0; i < members.length; i++) {
            members[i] = new Member(twin, i);
            Twin.spawn(members[i]);
        }
        phaser.arriveAndAwaitAdvance();
    }

    int size() {
        return members.length;
    }

    /** Returns the nanoseconds that it took. */
    long run(long operationsForEach) {
        operations = operationsForEach;
        linedUp.set(0);
        take(Step.RUN);
        startNanos = Long.MAX_VALUE;
        endNanos = ownTimeNanos = 0;
        for (Member member : members) {
            startNanos = Math.min(startNanos, member.startNanos);
            endNanos = Math.max(endNanos, member.endNanos);
            ownTimeNanos += member.twin.ownTimeNanos;
        }
        return endNanos - startNanos;
    }

    void tearDown() {
        take(Step.TEAR_DOWN);
    }

    private void take(Step next) {
        step = next;
        phaser.arriveAndAwaitAdvance();
        phaser.arriveAndAwaitAdvance();
    }

    private final class Member implements Runnable {
        private final Class<?> type;
        private final int index;
        Twin twin;
        long startNanos, endNanos;

        Member(Class<?> type, int index) {
            this.type = type;
            this.index = index;
        }

        @Override
        public void run() {
            try {
                work();
            } catch (Throwable failure) {
                Reply.abandon(failure);
            }
        }

        private void work() throws Exception {
            twin = (Twin) type.getDeclaredConstructor().newInstance();
            twin.index = index;
            twin.setUp();
            phaser.arriveAndAwaitAdvance();
            for (phaser.arriveAndAwaitAdvance(); step == Step.RUN; phaser.arriveAndAwaitAdvance()) {
                twin.ownTimeNanos = 0;
                for (linedUp.incrementAndGet(); linedUp.get() < members.length; ) {
                    Thread.yield();
                }
                startNanos = System.nanoTime();
                twin.run(operations);
                endNanos = System.nanoTime();
                phaser.arriveAndAwaitAdvance();
            }
            twin.tearDown();
            phaser.arriveAndAwaitAdvance();
        }
    }
}

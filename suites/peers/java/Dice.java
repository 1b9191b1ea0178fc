/** The numbers of suites/random.h. */
final class Dice {
    // Each thread writes its own dice all the time, so no two may share a cache line.
    long before0, before1, before2, before3, before4, before5, before6, before7;
    private long state;
    long after0, after1, after2, after3, after4, after5, after6, after7;

    Dice(int thread) {
        state = (thread + 1) * 0x9E3779B97F4A7C15L;
    }

    int below(int bound) {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (int) ((state >>> 32) * bound >>> 32);
    }
}

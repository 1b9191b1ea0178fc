final class BuffersCycle extends Twin {
    private static final BufferSource SOURCE = BufferSource.CHOSEN;
    private static final boolean ARENA = text("strategy").equals("hotspot-arena");
    private static final int SIZE = (int) number("size");
    private static final int LAP = 256;

    private static void lap() {
        for (int i = 0; i < LAP; i++) {
            if (ARENA) {
                ConfinedArena.cycle(SIZE, (byte) i);
            } else {
                Object buffer = SOURCE.get(SIZE);
                SOURCE.putByte(buffer, 0, i);
                SOURCE.giveUp(buffer);
            }
        }
    }

    @Override
    void run(long operations) {
        for (long laps = operations / LAP; laps > 0; laps--) {
            lap();
        }
    }
}

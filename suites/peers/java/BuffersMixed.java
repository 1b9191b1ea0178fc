final class BuffersMixed extends Twin {
    private static final BufferSource SOURCE = BufferSource.CHOSEN;
    private static final int BRIEF_SLOTS = 32, SLOTS = 2048, SMALLEST = 64, DOUBLINGS = 10;
    private static final int LAP = 256;

    private final Object[] slots = new Object[SLOTS];
    private Dice dice;

    private void stock(int slot) {
        int least = SMALLEST << dice.below(DOUBLINGS);
        slots[slot] = SOURCE.stock(least + dice.below(least));
    }

    private void lap() {
        for (int i = 0; i < LAP; i++) {
            int slot = dice.below(i % 8 == 0 ? SLOTS : BRIEF_SLOTS);
            SOURCE.giveUp(slots, slot);
            stock(slot);
        }
    }

    @Override
    void setUp() {
        dice = new Dice(index);
        for (int slot = 0; slot < SLOTS; slot++) {
            stock(slot);
        }
    }

    @Override
    void run(long operations) {
        for (long laps = operations / LAP; laps > 0; laps--) {
            lap();
        }
    }
}

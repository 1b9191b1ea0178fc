final class ObjectsRing extends Twin {
    private static final int SLOTS = 1024;

    /** 64 KiB on each side: rings that share a line of the card table run four times slower. */
    private static final int PADDING = 16 * 1024;

    private static final class Item {
        int value;
        long first, second;
    }

    private final Item[] ring = new Item[PADDING + SLOTS + PADDING];
    private int next;

    private static void lap(Item[] ring, int first) {
        for (int slot = 0; slot < SLOTS; slot++) {
            Item item = new Item();
            item.value = first + slot;
            ring[PADDING + slot] = item;
        }
    }

    @Override
    void run(long operations) {
        int first = next;
        for (long laps = operations / SLOTS; laps > 0; laps--, first += SLOTS) {
            lap(ring, first);
        }
        next = first;
    }

    @Override
    void tearDown() {
        for (int slot = 0; slot < SLOTS; slot++) {
            check(ring[PADDING + slot].value == next - SLOTS + slot, "a slot holds an old object");
        }
    }
}

final class ObjectsCache extends Twin {
    private static final int ENTRIES = (int) number("entries"), PAYLOAD_BYTES = 96;

    private static final class Entry {
        int key;
        byte[] payload;
    }

    private final Entry[] table = new Entry[ENTRIES];
    private Dice dice;

    private void put(int key) {
        byte[] payload = new byte[PAYLOAD_BYTES];
        payload[0] = (byte) key;
        Entry entry = new Entry();
        entry.key = key;
        entry.payload = payload;
        table[key] = entry;
    }

    @Override
    void setUp() {
        dice = new Dice(index);
        for (int key = 0; key < ENTRIES; key++) {
            put(key);
        }
    }

    @Override
    void run(long operations) {
        for (long i = 0; i < operations; i++) {
            int key = dice.below(ENTRIES);
            Entry entry = table[key];
            check(entry.key == key && entry.payload[0] == (byte) key, "a key has the wrong entry");
            put(dice.below(ENTRIES));
        }
    }
}

import java.lang.invoke.VarHandle;

final class ObjectsSharedGraph extends Twin {
    private static final int NODES = (int) number("entries"), WALK_STEPS = 3;
    private static final Node[] TABLE = new Node[NODES];

    static {
        for (int slot = 0; slot < NODES; slot++) {
            TABLE[slot] = new Node(slot);
        }
    }

    private static final class Node {
        int slot;
        Node first, second;

        Node(int slot) {
            this.slot = slot;
        }
    }

    private Dice dice;

    private Node randomNode() {
        return TABLE[dice.below(NODES)];
    }

    private void replaceNode() {
        int slot = dice.below(NODES);
        Node node = new Node(slot);
        node.first = randomNode();
        node.second = randomNode();
        Node replaced = TABLE[slot];
        check(replaced.slot == slot, "a slot holds another slot's node");
        VarHandle.storeStoreFence();
        TABLE[slot] = node;
        replaced.first = null;
        replaced.second = null;
        randomNode().second = node;
    }

    private void walk() {
        Node node = randomNode();
        for (int step = 0; step < WALK_STEPS && node != null; step++) {
            check(node.slot < NODES, "an edge leads to something that is not a node");
            node = step % 2 == 0 ? node.first : node.second;
        }
    }

    @Override
    void setUp() {
        dice = new Dice(index);
        run(2L * NODES / number("threads"));
    }

    @Override
    void run(long operations) {
        for (long i = 0; i < operations; i++) {
            replaceNode();
            walk();
        }
    }
}

final class ObjectsBinaryTrees extends Twin {
    private static final long ROUND_NODES = 34_847_678;

    private static final class Node {
        final Node left, right;

        Node(Node left, Node right) {
            this.left = left;
            this.right = right;
        }
    }

    private Node longLived;

    private static Node build(int depth) {
        if (depth == 0) {
            return new Node(null, null);
        }
        Node left = build(depth - 1);
        Node right = build(depth - 1);
        return new Node(left, right);
    }

    private static int count(Node tree) {
        return tree.left == null ? 1 : 1 + count(tree.left) + count(tree.right);
    }

    private static int buildAndCount(int depth) {
        return count(build(depth));
    }

    private long round() {
        longLived = null;
        long nodes = buildAndCount(19);
        longLived = build(18);
        for (int depth = 4; depth <= 16; depth += 4) {
            for (int trees = 1 << (22 - depth); trees > 0; trees--) {
                nodes += buildAndCount(depth);
            }
        }
        return nodes + count(longLived);
    }

    @Override
    void run(long operations) {
        for (long rounds = operations / ROUND_NODES; rounds > 0; rounds--) {
            check(round() == ROUND_NODES, "a round has the wrong number of nodes");
        }
    }
}

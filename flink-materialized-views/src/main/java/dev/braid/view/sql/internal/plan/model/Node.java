package dev.braid.view.sql.internal.plan.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.util.ImmutableIntList;
import org.jspecify.annotations.Nullable;

/**
 * An operator in a plan.
 *
 * @param id a digest of all that decides its rows, so that state is only ever restored into the same computation
 * @param key columns in which no two of its rows agree, if any are known
 * @param text what it does, for EXPLAIN
 * @param traits what else is known of its rows
 */
public record Node(
        String id,
        Op op,
        List<Node> inputs,
        int width,
        @Nullable List<Integer> key,
        String text,
        Traits traits) {
    private static final int ID_BYTES = 8;

    public static Node of(Op op, List<Node> inputs, int width, @Nullable List<Integer> key, String text) {
        return new Node(
                digest(op + " " + inputs.stream().map(Node::id).toList()),
                op,
                inputs,
                width,
                key,
                text,
                Traits.of(op, inputs));
    }

    public Node with(Traits known) {
        return new Node(id, op, inputs, width, key, text, known);
    }

    /** An operator over this one that keeps its columns. */
    public Node then(Op.Plain next, String description) {
        List<Integer> unique = next == Op.Plain.DISTINCT && key == null ? ImmutableIntList.identity(width) : key;
        return of(next, List.of(this), width, unique, description);
    }

    public Node input() {
        return inputs.get(0);
    }

    /** The scans in this plan, those of lookups among them. */
    public Set<String> reads() {
        Set<String> names = lookedUp();
        for (Node node : nodes()) {
            if (node.op instanceof Op.Scan scan) {
                names.add(scan.name());
            } else if (node.op instanceof Op.Temporal temporal) {
                names.add(temporal.table().name());
            }
        }
        return names;
    }

    /** The names of the tables and views in which it looks rows up. */
    public Set<String> lookedUp() {
        Set<String> names = new LinkedHashSet<>();
        for (Node node : nodes()) {
            if (node.op instanceof Op.Lookup lookup) {
                names.add(lookup.table().name());
            }
        }
        return names;
    }

    /** Whether it has a join of streams, which shuffles them by its own key. */
    public boolean shufflesEvents() {
        return nodes().stream()
                .anyMatch(node -> node.op instanceof Op.Lookup
                        || node.op instanceof Op.Temporal
                        || node.op instanceof Op.Interval);
    }

    /** Whether it has an aggregate that follows the order of a stream's events. */
    public boolean followsOrder() {
        return nodes().stream()
                .map(node -> node.op instanceof Op.Window window ? window.aggregate() : node.op)
                .anyMatch(op -> op instanceof Op.Aggregate aggregate
                        && aggregate.calls().stream().anyMatch(Op.Call::followsOrder));
    }

    /** Whether this plan joins two collections, so that one change can give many. */
    public boolean joins() {
        return nodes().stream().anyMatch(node -> node.op instanceof Op.Join);
    }

    /** The nodes of this plan, each once and after its inputs. */
    public Set<Node> nodes() {
        Set<Node> nodes = new LinkedHashSet<>();
        collect(nodes);
        return nodes;
    }

    private void collect(Set<Node> nodes) {
        if (!nodes.contains(this)) {
            inputs.forEach(input -> input.collect(nodes));
            nodes.add(this);
        }
    }

    static String digest(String text) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
            return HexFormat.of().formatHex(hash, 0, ID_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Node that && id.equals(that.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}

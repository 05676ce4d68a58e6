package dev.braid.view.server;

import dev.braid.common.Wording;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.ChangelogTable;
import dev.braid.table.InOrder;
import dev.braid.view.ZStream;
import dev.braid.view.server.internal.feed.Delta;
import dev.braid.view.server.internal.feed.JsonRowEncoder;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.spi.Fills;
import dev.braid.view.spi.Lineage;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A view, table or stream of a job, with the name and the columns under which queries see it. Give it to {@link
 * ViewServer#serve}, to {@link ViewTopic#write}, or to both.
 *
 * <pre>{@code
 * Served balances = Served.view("balances", totals, Columns.ofRecord(Balance.class).key("account"));
 * }</pre>
 */
public final class Served {
    private final String name;
    private final Shape shape;
    private final Supplier<DataStream<Delta>> encode;

    /** Whether to refuse a reader that is added at a restore. A script checks its own readers. */
    private final boolean watched;

    private @Nullable DataStream<Delta> deltas;

    private <I> Served(JsonRowEncoder<?> encoder, DataStream<I> input, MapFunction<I, Delta> toDelta) {
        name = checkedName(encoder.name());
        shape = encoder.shape();
        watched = shape.kind() == Shape.Kind.VIEW && Wording.of(input.getExecutionEnvironment()) == Wording.JAVA;
        // A script's served copy and its topic are filled apart, so each has an encoder.
        boolean copy =
                Fills.exits(input).stream().anyMatch(exit -> exit.reader().equals(Fills.SERVED));
        String uid = (copy ? "encode-served:" : "encode-") + name.toLowerCase(Locale.ROOT);
        encode = () ->
                InOrder.flatMap(input, uid, InferredTypes.of(Delta.class), (row, out) -> out.collect(toDelta.map(row)));
    }

    /**
     * Names a view for pull and push queries. Every answer is the view after one whole step.
     *
     * @param <T> the type of the view's rows
     * @param name the name that queries use, in any letter case. It is part of the operators' uids
     * @param view the view
     * @param columns its columns. Without a key, the view may hold a row more than once
     * @return the view, ready to be served
     * @throws IllegalArgumentException if the name is blank or has control characters, or if there are no columns
     */
    public static <T> Served view(String name, ZStream<T> view, Columns<T> columns) {
        JsonRowEncoder<T> encoder = columns.encoder(name, Shape.Kind.VIEW);
        return new Served(encoder, view.stream(), change -> encoder.weighted(change.row(), change.weight()));
    }

    /**
     * Names a table for pull and push queries. It is served once it has loaded, and each checkpoint ends a step. A
     * table knows nothing of transactions, so an answer has each key's latest row, and may hold part of a transaction.
     *
     * @param <K> the type of the table's keys
     * @param <V> the type of the table's rows
     * @param name the name that queries use, in any letter case. It is part of the operators' uids
     * @param table the table
     * @param columns its columns, whose key must hold the table's primary key
     * @return the table, ready to be served
     * @throws IllegalArgumentException if the name is blank or has control characters, or if there are no columns or no
     *     key
     */
    public static <K, V> Served table(String name, ChangelogTable<K, V> table, Columns<V> columns) {
        JsonRowEncoder<V> encoder = columns.encoder(name, Shape.Kind.TABLE);
        return new Served(encoder, table.changes(), encoder::change);
    }

    /**
     * Names a stream for push queries, on a server in the job's own process. A stream keeps no rows, so a query gets
     * those that come after it began. Each checkpoint ends a step.
     *
     * @param <T> the type of the stream's rows
     * @param name the name that queries use, in any letter case. It is part of the operators' uids
     * @param stream the stream
     * @param columns its columns, whose key is not used
     * @return the stream, ready to be served
     * @throws IllegalArgumentException if the name is blank or has control characters, or if there are no columns
     */
    public static <T> Served stream(String name, DataStream<T> stream, Columns<T> columns) {
        JsonRowEncoder<T> encoder = columns.encoder(name, Shape.Kind.STREAM);
        return new Served(encoder, stream, row -> encoder.weighted(row, 1));
    }

    static String checkedName(String name) {
        if (name.isBlank() || name.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("a view's name must not be blank, nor hold control characters");
        }
        return name;
    }

    String name() {
        return name;
    }

    Shape shape() {
        return shape;
    }

    /** The role and the name make the uid of the operator that reads them. */
    DataStream<Delta> deltas(String role) {
        if (deltas == null) {
            deltas = encode.get();
        }
        if (watched) {
            Lineage.read(deltas, role + "-" + name.toLowerCase(Locale.ROOT));
        }
        return deltas;
    }
}

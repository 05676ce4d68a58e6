package dev.braid.view.server;

import dev.braid.common.Wording;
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
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** A named view, table or stream of a job, to give to a {@link ViewServer} or a {@link ViewTopic}. */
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
        encode = () -> InOrder.flatMap(
                input, uid, TypeInformation.of(Delta.class), (row, out) -> out.collect(toDelta.map(row)));
    }

    /** Every answer is the view after one whole step. Without a key it may hold a row more than once. */
    public static <T> Served view(String name, ZStream<T> view, Columns<T> columns) {
        JsonRowEncoder<T> encoder = columns.encoder(name, Shape.Kind.VIEW);
        return new Served(encoder, view.stream(), change -> encoder.weighted(change.row(), change.weight()));
    }

    /**
     * The key columns must hold the table's primary key. Each checkpoint ends a step. A table knows nothing of
     * transactions, so an answer is each key's latest row, and no more than that.
     */
    public static <K, V> Served table(String name, ChangelogTable<K, V> table, Columns<V> columns) {
        JsonRowEncoder<V> encoder = columns.encoder(name, Shape.Kind.TABLE);
        return new Served(encoder, table.changes(), encoder::change);
    }

    /** For push queries only. Each checkpoint ends a step. */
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

package dev.braid.join.internal.host;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySource;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockHeir.Inlet;
import dev.braid.engine.takeover.StockState;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.Preconditions;

/**
 * Moves the rows of Flink's interval join into the buffers of Braid's. They have met each other already, so each comes
 * in by its input and goes to {@link #hold}, and the join's function never sees it.
 */
final class StockBuffers {
    /** Flink frees rows by these, and Braid by their times. */
    private static final String CLEAN_UP_TIMERS = "_timer_state/event_CLEANUP_TIMER";

    private final StockState stock;
    private final List<Inlet<?>> inputs;
    private long onTheirWay;

    StockBuffers(StockState stock, List<Inlet<?>> inputs) {
        this.stock = stock;
        this.inputs = inputs;
    }

    void read() throws Exception {
        stock.read(this::keyOf, state -> switch (state.name()) {
            case "LEFT_BUFFER" -> reader(state, inputs.get(0));
            case "RIGHT_BUFFER" -> reader(state, inputs.get(1));
            case CLEAN_UP_TIMERS -> null;
            default ->
                throw stock.refusal("it holds \"" + state.name() + "\", which is no part of an intervalJoin, and a"
                        + " joiner has no keyed state. If the old operator was connect().process(), use"
                        + " CoProcessJoin; otherwise keep it");
        });
    }

    /** Stores the row of a call, unmarked and in the order of its time, as an inner join does. */
    void hold(Call call) throws IOException {
        Arrival<?> row = Objects.requireNonNull(call.arrival);
        row.owner().add(row.key(), row.time(), 0, 0, row.bytes());
        onTheirWay--;
    }

    private Key keyOf(Object stockKey) throws Exception {
        Key key = ((KeySource) inputs.get(0).keys()).codec().encodeForMatch(stockKey);
        if (key == null) {
            throw stock.refusal("it holds rows of the key " + JobStoppedException.quote(stockKey) + ", which has a"
                    + " null part. Flink matches such keys and Braid does not. Give the part a value in the old job,"
                    + " and move once those rows have expired");
        }
        return key;
    }

    /** A buffer maps a time to a list of rows, each after a flag that Flink never sets. */
    private <T> StockEntry.Reader reader(StockState.Declaration buffer, Inlet<T> input) {
        TypeSerializer<T> rows = buffer.type().part(1).part(0).part(0).readerFor(input.rows());
        return entry -> {
            long time = entry.mapKey().readLong();
            boolean isNull = entry.value().readBoolean();
            for (int left = isNull ? 0 : entry.value().readInt(); left > 0; left--) {
                entry.value().readBoolean();
                T row = rows.deserialize(entry.value());
                if (!input.keys().getKey(row).equals(entry.key())) {
                    throw stock.refusal("the row " + JobStoppedException.quote(row) + " in \"" + buffer.name()
                            + "\" lies under the key " + JobStoppedException.quote(entry.stockKey()) + ", and the"
                            + " join's selector gives it another. Use the old job's key selectors");
                }
                onTheirWay++;
                input.receiver().accept(entry.key(), row, time);
                Preconditions.checkState(onTheirWay == 0, "A stock row was queued, and would be joined again");
            }
        };
    }
}

package dev.braid.connect.debezium.internal;

import dev.braid.common.Times;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.internal.Cuts.Cut;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.TableSpec;
import java.util.Objects;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.function.BiConsumerWithException;
import org.jspecify.annotations.Nullable;

/**
 * Puts a table's changes in the order in which the database made them, and fills in their large values.
 *
 * <p>A key's records lie in one partition in the order of sending. That is the database's order, except that the
 * connector now and then goes back and repeats itself. So a key's records apply as they arrive, and a position serves
 * only to tell a repeat.
 */
public abstract class OrderOperator extends KeyOperator {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("NullAway.Init")
    transient Cuts cuts;

    /**
     * Whether this subtask may hold rows of more than one snapshot. If it does not, and neither its first snapshot row
     * nor its first change precedes a snapshot, then the end of that snapshot needs no walk over every key.
     */
    private transient boolean mixed;

    private transient @Nullable Place firstRead;
    private transient @Nullable Place firstChange;

    OrderOperator(TableSpec spec, RowLifetime lifetime) {
        super(spec, lifetime);
    }

    /**
     * Sends on a record that is no repeat. The history is still as it was before it.
     *
     * @param cut what has already removed its row, if anything
     */
    abstract void apply(Event event, Place place, KeyHistory history, @Nullable Cut cut) throws Exception;

    /** Takes a truncate that is no repeat. */
    abstract void truncate(Event event, Cut cut) throws Exception;

    abstract void snapshotEnded(Cut end) throws Exception;

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        cuts = new Cuts(context.getOperatorStateStore());
        mixed = restored;
    }

    @Override
    public void processElement1(StreamRecord<ChangeEvent> record) throws Exception {
        Event event = (Event) record.getValue();
        if (event.truncates()) {
            return;
        }
        Place place = Objects.requireNonNull(event.place());
        KeyHistory history = histories.get();
        JsonRecord row = event.row();
        int digest = place.isRead() ? 0 : String.valueOf(row).hashCode() | 1;
        if (history.hasSeen(place, digest, event.keyChange())) {
            return;
        }
        note(place);
        Cut cut = row == null ? null : cuts.after(place, history);
        apply(event, place, history, cut);
        history.record(place, digest, row != null && cut == null);
        histories.put(history, event.time());
    }

    @Override
    public void processElement2(StreamRecord<ChangeEvent> record) throws Exception {
        Event event = (Event) record.getValue();
        boolean counted = event.truncates() && event.transaction() != null;
        Cut cut = new Cut(Objects.requireNonNull(event.place()), event.time(), event.version(), counted);
        if (!event.truncates()) {
            if (cuts.addSnapshotRow(cut)) {
                snapshotEnded(cut);
            }
        } else if (cuts.addTruncate(cut)) {
            truncate(event, cut);
        }
    }

    /**
     * Ends the rows that the cut removes, and has {@code delete} send each on. Their large values stay for the last
     * day of their history, as a change that lags behind this cut, or behind several, may need them.
     *
     * @param survivor is shown the other keys
     */
    final void sweep(
            Cut cut,
            BiConsumerWithException<String, KeyHistory, Exception> delete,
            BiConsumerWithException<String, KeyHistory, Exception> survivor)
            throws Exception {
        if (cut.place().isSnapshot()
                && !mixed
                && (firstRead == null || !cuts.precedes(firstRead, cut))
                && (firstChange == null || !cuts.precedes(firstChange, cut))) {
            return;
        }
        forEachKey((key, history) -> {
            if (!history.live) {
                survivor.accept(key, history);
            } else if (cuts.removes(cut, history)) {
                delete.accept(key, history);
                history.live = false;
                histories.put(history, Times.START);
            } else if (history.last() == null) {
                // Its row is older than histories. Its values go a day later all the same.
                history.live = !removesOlderRows(cut);
                histories.put(history, Times.START);
            } else {
                survivor.accept(key, history);
            }
        });
    }

    /** Whether the cut was made after every row that has no history. */
    final boolean removesOlderRows(Cut cut) {
        return cut.time() > memory.since();
    }

    /** Whether this subtask has had a change that was sent before this row was. */
    final boolean followsAChange(Place read) {
        return firstChange != null && firstChange.precedesSnapshot(read);
    }

    private void note(Place place) {
        if (!place.isSnapshot()) {
            firstChange = firstChange == null || place.amongSnapshots(firstChange) < 0 ? place : firstChange;
        } else if (firstRead == null) {
            firstRead = place;
        } else {
            mixed |= !place.hasPositionOf(firstRead);
        }
    }
}

package dev.braid.connect.debezium.internal;

import dev.braid.common.Times;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.internal.Cuts.Cut;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.TableSpec;
import dev.braid.table.Change;
import java.util.List;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gives each change a version that grows with every change of its key, and turns a truncate, or the end of a
 * later snapshot, into deletes.
 *
 * <p>Tables in savepoints may hold log positions as versions. All versions made here are greater than any of those,
 * and a truncate below {@link #LEAST_VERSION} removes only such rows.
 */
public final class TableOrder extends OrderOperator {
    static final long LEAST_VERSION = 1L << 62;

    /** How long no record from before a snapshot's end must come, before the other partitions count as past it. */
    static final long SETTLE_MILLIS = 5_000;

    private static final long serialVersionUID = 1L;

    /** Versions follow the clock, so that they go on growing when a key's history has expired. */
    private static final int VERSIONS_PER_MILLI_BITS = 20;

    private static final long POLL_MILLIS = 1_000;

    private transient long watermark;
    private transient long lastLagging;
    private transient boolean polling;

    @SuppressWarnings("NullAway.Init")
    private transient List<Cut> unswept;

    public TableOrder(TableSpec spec, RowLifetime lifetime) {
        super(spec, lifetime);
    }

    @Override
    public void open() throws Exception {
        super.open();
        watermark = Times.START;
        awaitOtherPartitions();
    }

    @Override
    public void processElement1(StreamRecord<ChangeEvent> record) throws Exception {
        if (record.getValue().transaction() != null && spec.has(TableSpec.Trait.REFUSES_TRANSACTIONS)) {
            throw new InputException("the records of " + spec.topic() + " name their transactions, of which a view"
                    + " would show halves. For whole ones, give each table of this database its TRANSACTION_TOPIC,"
                    + " by default '<topic.prefix>.transaction', and start afresh. To go on change by change, give"
                    + " this table TRANSACTIONS='IGNORE'");
        }
        Place place = ((Event) record.getValue()).place();
        for (Cut end : unswept) {
            if (place != null && place.amongSnapshots(end.place()) <= 0) {
                lastLagging = now();
            }
        }
        super.processElement1(record);
    }

    @Override
    void apply(Event event, Place place, KeyHistory history, @Nullable Cut cut) throws Exception {
        long version = next(history);
        if (place.kind() == Place.Kind.INSERT && history.live) {
            history.reserved = version - 1;
        }
        if (cut != null) {
            // A table never shows the row, since its delete comes first. A temporal join puts them in order of time.
            delete(event.key(), next(history), cut);
        }
        // A table lets any change replace a snapshot's row, also an older one that this has overtaken.
        Event change = history.change != null && event.snapshot() ? event.asChange() : event;
        history.hasValues =
                values.pass(change.ordered(version, event.order(), event.pair()), place.log() == Place.Log.ORACLE);
    }

    @Override
    void truncate(Event event, Cut cut) throws Exception {
        sweep(cut, (key, history) -> delete(JsonRecord.parse(key), next(history), cut), (key, history) -> {
            if (history.reserved != Change.NO_VERSION) {
                // The key was inserted again before the truncate arrived. Only its history lacks the delete.
                delete(JsonRecord.parse(key), history.reserved, cut);
                history.reserved = Change.NO_VERSION;
                histories.update(history);
            }
        });
        if (speaksForAll()) {
            boolean all = removesOlderRows(cut) || cut.version() == Change.NO_VERSION;
            emit(event.ordered(all ? LEAST_VERSION - 1 : Math.min(cut.version(), LEAST_VERSION - 1), 0, 0));
        }
    }

    @Override
    void snapshotEnded(Cut end) throws Exception {
        awaitOtherPartitions();
    }

    /** The first watermark says that the topic is read to its end, and the last that the input has ended. */
    @Override
    public void processWatermark(Watermark mark) throws Exception {
        if (!memory.loaded() || mark.getTimestamp() == Times.END) {
            memory = new Memory(memory.since(), memory.olderRows(), true, memory.retention());
            sweepSnapshots();
        }
        watermark = mark.getTimestamp();
        super.processWatermark(mark);
    }

    /** A row that is swept too early comes back with its record, but readers would have seen it deleted. */
    private void awaitOtherPartitions() throws Exception {
        unswept = cuts.unswept();
        lastLagging = now();
        poll();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    private void poll() {
        if (!polling && !unswept.isEmpty()) {
            polling = true;
            getProcessingTimeService().registerTimer(now() + POLL_MILLIS, time -> {
                polling = false;
                if (memory.loaded() && now() - lastLagging >= SETTLE_MILLIS) {
                    sweepSnapshots();
                }
                poll();
            });
        }
    }

    private void sweepSnapshots() throws Exception {
        for (Cut end : unswept) {
            cuts.markSwept(end);
            sweep(end, (key, history) -> delete(JsonRecord.parse(key), next(history), end), (key, history) -> {});
            boolean all = removesOlderRows(end);
            // A table without large columns once had no such operator, and Flink may then report no restore.
            boolean older = memory.olderRows() || spec.keepsNoValues();
            if (older && speaksForAll() && (all || end.version() != Change.NO_VERSION)) {
                long floor = (all ? LEAST_VERSION : Math.min(end.version(), LEAST_VERSION)) - 1;
                emit(Event.removal(null, floor, timeOf(end), true, 0));
            }
        }
        unswept = List.of();
    }

    private void delete(@Nullable JsonRecord key, long version, Cut cut) {
        emit(Event.removal(key, version, timeOf(cut), false, 0));
    }

    /** What a snapshot lacks is known only after its time, so that delete is dated to be on time. */
    private long timeOf(Cut cut) {
        boolean passed = cut.place().isSnapshot() && watermark > Times.LOADED && watermark != Times.END;
        return passed ? Math.max(cut.time(), watermark + 1) : cut.time();
    }

    /** It leaves one version free below each. */
    private long next(KeyHistory history) {
        history.version = Math.max(history.version + 2, LEAST_VERSION + 2 + (now() << VERSIONS_PER_MILLI_BITS));
        return history.version;
    }
}

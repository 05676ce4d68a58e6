package dev.braid.connect.cdc.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.engine.operator.ChainedOperator;
import dev.braid.engine.report.Claims;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;

/**
 * Numbers a table's changes in the order in which they arrive, drops those that a restore reads again, and sends the
 * table's watermarks. It is one subtask.
 *
 * <p>Arrival is the database's order. One reader has the log, which is in commit order; and Flink CDC starts it only
 * after a checkpoint, aligned on the way here, has followed the last chunk of the snapshot. Log positions are no
 * versions, since PostgreSQL's are not in commit order and MySQL's go back after a failover.
 */
public final class LogSequencer extends ChainedOperator<ChangeEvent>
        implements OneInputStreamOperator<Captured, ChangeEvent> {
    static final OutputTag<JsonRecord> REJECTED = new OutputTag<>("rejected", JsonRecord.TYPE);

    /** How far the watermark trails the newest change. Transactions do not commit in the order of their times. */
    static final long DISORDER_MILLIS = 5_000;

    private static final long serialVersionUID = 1L;
    private static final long WATERMARK_STEP_MILLIS = 200;
    private static final long UNKNOWN = -1;

    /**
     * What has been passed on. Checkpoints hold this class by name: never move or rename it.
     *
     * @param table as its database names it
     * @param version of the last change
     * @param halfOfKeyChange whether that was the delete of a key change, whose create takes the same version
     * @param transaction the last that the log has given
     * @param index how many of its changes have come
     * @param snapshotEnd where the log ended when the snapshot was whole
     */
    public record Progress(
            String table, long version, boolean halfOfKeyChange, String transaction, long index, long snapshotEnd) {}

    private final String table;
    private final boolean diverts;
    private final boolean drops;

    @SuppressWarnings("NullAway.Init")
    private transient ListState<Progress> state;

    @SuppressWarnings("NullAway.Init")
    private transient Counter rejected;

    private transient boolean claimed;
    private transient long version;
    private transient boolean halfOfKeyChange;
    private transient long index;
    private transient long snapshotEnd;
    private transient long watermark;
    private transient boolean idle;
    private String transaction = "";

    LogSequencer(String table, boolean diverts, boolean drops) {
        this.table = table;
        this.diverts = diverts;
        this.drops = drops;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("braid.cdc.progress.v1", Progress.class));
        snapshotEnd = UNKNOWN;
        for (Progress stored : state.get()) {
            if (!stored.table().equals(table)) {
                throw new JobStoppedException("The restored state is that of the table " + stored.table() + ", not of "
                        + table + "; give the source and its table other uids, so that it takes a snapshot");
            }
            version = stored.version();
            halfOfKeyChange = stored.halfOfKeyChange();
            transaction = stored.transaction();
            index = stored.index();
            snapshotEnd = stored.snapshotEnd();
        }
    }

    @Override
    public void open() throws Exception {
        super.open();
        watermark = Times.START;
        rejected = getMetricGroup().addGroup("braid").counter("rowsRejected");
        claimed = diverts && new Claims(getOperatorConfig(), getUserCodeClassloader()).isClaimed(REJECTED);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.update(List.of(new Progress(table, version, halfOfKeyChange, transaction, index, snapshotEnd)));
    }

    @Override
    public void processElement(StreamRecord<Captured> record) {
        Captured captured = record.getValue();
        switch (captured.kind()) {
            case SNAPSHOT_ROW -> pass(captured);
            case LOG_STARTED -> {
                snapshotEnd = snapshotEnd == UNKNOWN ? captured.position() : snapshotEnd;
                advance(Times.LOADED);
            }
            case CHANGE -> onChange(captured);
            case QUIET -> setIdle(true);
        }
    }

    private void onChange(Captured change) {
        if (change.transaction().equals(transaction) && change.index() <= index) {
            return;
        }
        transaction = change.transaction();
        index = change.index();
        setIdle(false);
        ChangeEvent event = change.event();
        if (event != null && event.keyChange() && event.incomplete() && change.position() < snapshotEnd) {
            // The old key's chunk may have been read after the change, and so with no row or with another.
            reject(SourceRecordParser.unreadable(
                    table,
                    event.key(),
                    event.row(),
                    "its key changed while the snapshot was read, and the log leaves out its large columns; start the"
                            + " job without its state, after setting REPLICA IDENTITY FULL if keys change often"));
            return;
        }
        pass(change);
        if (event != null && event.row() != null) {
            advance(Times.minus(Math.min(event.time(), System.currentTimeMillis()), DISORDER_MILLIS + 1));
        }
    }

    private void pass(Captured captured) {
        ChangeEvent event = captured.event();
        if (event == null) {
            reject(Objects.requireNonNull(captured.unreadable()));
            return;
        }
        boolean deletes = event.row() == null;
        if (!(halfOfKeyChange && event.keyChange() && !deletes)) {
            version++;
        }
        halfOfKeyChange = event.keyChange() && deletes;
        ChangeEvent numbered = event.withVersion(version);
        output.collect(
                event.time() == Times.START
                        ? new StreamRecord<>(numbered)
                        : new StreamRecord<>(numbered, event.time()));
    }

    private void reject(JsonRecord record) {
        if (!claimed && !drops) {
            throw new InputException("A record of " + table + ", with the key "
                    + JobStoppedException.quote(record.get("key")) + ", cannot be applied: " + record.get("reason")
                    + ". To go on without it, call divertUnreadable() and read rejected(), or call dropUnreadable()");
        }
        rejected.inc();
        if (claimed) {
            output.collect(REJECTED, new StreamRecord<>(record));
        }
    }

    private void advance(long time) {
        if (time >= Times.plus(watermark, WATERMARK_STEP_MILLIS)) {
            watermark = time;
            output.emitWatermark(new Watermark(time));
        }
    }

    private void setIdle(boolean now) {
        if (idle != now) {
            idle = now;
            output.emitWatermarkStatus(now ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
        }
    }

    /** The source sends only the last watermark, when the job is drained. */
    @Override
    public void processWatermark(Watermark mark) throws Exception {
        setIdle(false);
        super.processWatermark(mark);
    }
}

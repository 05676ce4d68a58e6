package dev.braid.view.step.internal.debezium;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.connect.InputException;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.engine.operator.Warnings;
import dev.braid.table.Change;
import dev.braid.view.step.internal.debezium.Gate.Shared;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Holds rows, keyed by transaction, until their marker gives them a step. Its watermark closes a step once the clock
 * has, the snapshot is read, and every row that this subtask's markers of that step count has passed.
 *
 * <p>A row that is redelivered after its transaction has passed waits for a marker that never comes again. It is
 * dropped when commits have gone a day beyond it.
 */
public final class TransactionBuffer extends AbstractStreamOperator<Void>
        implements TwoInputStreamOperator<Item.Row, Ticket, Void> {
    static final String SECOND_SNAPSHOT = "it is a row of a second snapshot, which belongs to no transaction and so to"
            + " no step; send that snapshot to new topics, and start afresh from them";

    private static final long serialVersionUID = 1L;
    private static final long SNAPSHOT_STEP = 1;
    private static final long DAY_MILLIS = 86_400_000;
    private static final long MINUTE_MILLIS = 60_000;
    private static final int SWEEP_BATCH = 10_000;

    private final String name;
    private final Map<String, OutputTag<ChangeEvent>> outputs = new HashMap<>();
    private long snapshotTick = Times.END;
    private long snapshotVersion = Change.NO_VERSION;
    private boolean snapshotPassed;
    private long clock = Times.START;
    private boolean clockEnded;
    private long tick = Times.START;
    private long closed = Times.START;
    private long earliest = Times.START;
    private long sweptAt = Times.START;
    private long latestCommit = Times.START;
    private long stuckAt = Times.END;
    private long stuckSince;
    private long ticketAt;
    private long unmarked;
    private long dropped;

    @SuppressWarnings("NullAway.Init")
    private transient Warnings warnings;

    @SuppressWarnings("NullAway.Init")
    private transient Transactions transactions;

    @SuppressWarnings("NullAway.Init")
    private transient BroadcastState<Boolean, Shared> shared;

    TransactionBuffer(String name, List<String> topics) {
        this.name = name;
        topics.forEach(topic -> outputs.put(topic, Split.rows(topic)));
    }

    static Warnings warnings(String name, ProcessingTimeService clock) {
        return new Warnings("Debezium steps \"" + name + "\"", clock::getCurrentProcessingTime);
    }

    /** Snapshot rows keep no state here, and are spread by their own keys. */
    static String keyOf(Item.Row row) {
        String transaction = row.event().transaction();
        return row.event().snapshot() || transaction == null ? row.event().keyText() : transaction;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        shared = context.getOperatorStateStore()
                .getBroadcastState(new MapStateDescriptor<>(
                        "braid.steps.gate.v1", Types.BOOLEAN, TypeInformation.of(Shared.class)));
        Shared known = shared.get(true);
        if (known != null) {
            snapshotTick = known.snapshotTick();
            snapshotVersion = known.snapshotVersion();
            snapshotPassed = known.snapshotPassed();
            clock = known.clock();
        }
        transactions = new Transactions(
                context.getKeyedStateStore(),
                (row, ticket, step) -> emit(row, ticket.version() + row.event().order(), step));
        forEach((id, transaction) -> transactions.restored(transaction));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    public void open() throws Exception {
        super.open();
        warnings = warnings(name, getProcessingTimeService());
        ticketAt = getProcessingTimeService().getCurrentProcessingTime();
        MetricGroup metrics = getMetricGroup().addGroup("braid");
        metrics.gauge("closedStep", () -> Math.max(closed, 0));
        metrics.gauge("transactionsWithoutMarker", transactions::waiting);
        metrics.gauge("repeatsDropped", () -> dropped);
        getProcessingTimeService().scheduleWithFixedDelay(now -> tend(), MINUTE_MILLIS, MINUTE_MILLIS);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        shared.put(true, new Shared(snapshotTick, snapshotVersion, snapshotPassed, clock));
    }

    @Override
    public void processElement1(StreamRecord<Item.Row> record) throws Exception {
        Item.Row row = record.getValue();
        if (!row.event().snapshot()) {
            requireMarker(row.event().transaction(), row.event().time());
            transactions.row(row);
            advance();
        } else if (!snapshotPassed) {
            emit(row, 0, SNAPSHOT_STEP);
        } else if (row.event().version() > snapshotVersion) {
            throw new InputException(row.topic() + ", key " + row.event().key() + ": " + SECOND_SNAPSHOT);
        } else if (Long.bitCount(++dropped) == 1) {
            Warnings.RESULTS.warn(
                    "{}: a snapshot row of {} came after the first step, and is taken for a repeat", name, row.topic());
        }
    }

    @Override
    public void processElement2(StreamRecord<Ticket> record) throws Exception {
        Ticket ticket = record.getValue();
        if (ticket.transaction() == null) {
            snapshotTick = ticket.time();
            snapshotVersion = ticket.version();
            advance();
            return;
        }
        ticketAt = getProcessingTimeService().getCurrentProcessingTime();
        setCurrentKey(ticket.transaction());
        transactions.ticket(ticket, record.getTimestamp());
        latestCommit = Math.max(latestCommit, ticket.time());
        if (earliest != ticket.earliest()) {
            earliest = ticket.earliest();
            sweep();
        }
    }

    @Override
    public void processWatermark1(Watermark watermark) throws Exception {
        tick = watermark.getTimestamp();
        advance();
    }

    @Override
    public void processWatermark2(Watermark watermark) throws Exception {
        clockEnded = watermark.getTimestamp() == Times.END;
        clock = clockEnded ? clock : Math.max(clock, watermark.getTimestamp());
        advance();
    }

    private void emit(Item.Row row, long version, long step) {
        output.collect(outputs.get(row.topic()), new StreamRecord<>(row.event().withVersion(version), step));
    }

    private void advance() throws Exception {
        snapshotPassed |= tick >= snapshotTick;
        long whole = Math.min(clock, transactions.firstUnfinished() - 1);
        if (snapshotPassed && whole > closed) {
            closed = whole;
            output.emitWatermark(new Watermark(whole));
        }
        if (clockEnded && tick == Times.END && closed != Times.END) {
            end();
        }
    }

    /** Rows of later steps have gone on, so the final watermark would show a state that the database never had. */
    private void end() throws Exception {
        forEach((id, transaction) -> {
            Ticket ticket = transaction.ticket();
            if (ticket != null) {
                throw new InputException(name + ": the input ends with " + transaction.arrived() + " of the "
                        + ticket.rows() + " rows of transaction " + id + "; read the tables' topics whole, and at least"
                        + " as far as the transaction topic");
            }
        });
        if (transactions.waiting() > 0) {
            Warnings.RESULTS.warn(
                    "{}: the rows of {} transactions are left out, as they are repeats or the input ends before"
                            + " their marker",
                    name,
                    transactions.waiting());
        }
        closed = Times.END;
        output.emitWatermark(Watermark.MAX_WATERMARK);
    }

    private void tend() throws Exception {
        long first = transactions.firstUnfinished();
        long now = getProcessingTimeService().getCurrentProcessingTime();
        if (first != stuckAt) {
            stuckAt = first;
            stuckSince = now;
        } else if (snapshotPassed && first != Times.END) {
            String lacking = lacking(first);
            warnings.waiting(
                    "rows",
                    () -> "step " + first + " has waited since " + Times.instant(stuckSince) + " for " + lacking
                            + " in the topics " + new TreeSet<>(outputs.keySet()) + ". If the job has caught up,"
                            + " compaction has taken them or the connector filters them out: mend that, and start"
                            + " afresh from a new snapshot");
        }
        // Repeats wait for a marker too, but they do not keep coming.
        if (transactions.waiting() > unmarked && unmarked > 0 && now - ticketAt >= MINUTE_MILLIS) {
            warnings.waiting(
                    "markers",
                    () -> "the rows of " + transactions.waiting() + " transactions wait for their END markers, and none"
                            + " has come since " + Times.instant(ticketAt) + ". Check that the connector writes to the"
                            + " transaction topic that the job reads");
        }
        unmarked = transactions.waiting();
        if (transactions.waiting() > 0 && latestCommit > Times.plus(sweptAt, DAY_MILLIS)) {
            sweep();
        }
    }

    private String lacking(long step) throws IOException {
        List<String> found = new ArrayList<>();
        forEach((id, transaction) -> {
            Ticket ticket = transaction.ticket();
            if (ticket != null && transaction.step() == step && found.isEmpty()) {
                found.add((ticket.rows() - transaction.arrived()) + " of the " + ticket.rows() + " rows of transaction "
                        + JobStoppedException.quote(id) + ", committed at " + Times.instant(ticket.time()) + ",");
            }
        });
        return found.isEmpty() ? "rows" : found.get(0);
    }

    private void sweep() throws Exception {
        sweptAt = latestCommit;
        List<String> stale = new ArrayList<>();
        do {
            stale.clear();
            forEach((id, transaction) -> {
                if (transaction.ticket() == null) {
                    requireMarker(id, transaction.time());
                    if (Times.plus(transaction.time(), DAY_MILLIS) < latestCommit && stale.size() < SWEEP_BATCH) {
                        stale.add(id);
                    }
                }
            });
            for (String id : stale) {
                setCurrentKey(id);
                Transactions.Open transaction = Objects.requireNonNull(transactions.current());
                dropped += transaction.arrived();
                transactions.drop(transaction);
            }
        } while (stale.size() == SWEEP_BATCH);
    }

    private void requireMarker(@Nullable String transaction, long time) {
        if (time < earliest) {
            throw new InputException(name + ": transaction " + transaction + " committed at " + Times.instant(time)
                    + ", before the first marker of the transaction topic; keep that topic as long as the tables'");
        }
    }

    /** The visitor must not change state. */
    private void forEach(BiConsumer<String, Transactions.Open> visitor) throws IOException {
        KeyedStateBackend<String> backend = getKeyedStateBackend();
        try (Stream<String> keys = backend.getKeys(Transactions.STATE, VoidNamespace.INSTANCE)) {
            for (Iterator<String> ids = keys.iterator(); ids.hasNext(); ) {
                String id = ids.next();
                setCurrentKey(id);
                visitor.accept(id, Objects.requireNonNull(transactions.current()));
            }
        }
    }
}

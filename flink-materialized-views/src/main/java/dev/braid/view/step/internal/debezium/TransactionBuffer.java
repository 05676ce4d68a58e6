package dev.braid.view.step.internal.debezium;

import dev.braid.common.Times;
import dev.braid.connect.InputException;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.engine.operator.ChainedOperator;
import dev.braid.engine.operator.Warnings;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.Change;
import dev.braid.view.ZStream;
import dev.braid.view.spi.Fills;
import dev.braid.view.step.internal.debezium.EndOfInputCheck.Ending;
import dev.braid.view.step.internal.debezium.Gate.Shared;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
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
 * <p>A repeat that comes after its transaction has passed waits for a marker that never comes again. It is dropped
 * when commits have gone a day beyond it.
 */
public final class TransactionBuffer extends ChainedOperator<Void>
        implements TwoInputStreamOperator<Item.Row, Ticket, Void> {
    private static final long serialVersionUID = 1L;
    private static final long SNAPSHOT_STEP = 1;
    private static final long DAY_MILLIS = 86_400_000;
    private static final long MINUTE_MILLIS = 60_000;
    private static final int SWEEP_BATCH = 10_000;

    private final String name;
    private final Ending ending;

    /** The tickets of transactions that are whole at a tick. */
    private final List<Ticket> uncounted = new ArrayList<>();

    private final Map<String, OutputTag<ChangeEvent>> outputs = new HashMap<>();
    private long snapshotTick = Times.END;
    private boolean snapshotPassed;
    private long clock = Times.START;
    private boolean clockEnded;

    /** No step is closed in a run before the clock has spoken, since its first watermark may be a notice. */
    private boolean clockHeard;

    private long tick = Times.START;
    private long closed = ZStream.FIRST_STEP - 1;
    private long earliest = Times.START;
    private long sweptAt = Times.START;
    private long latestCommit = Times.START;
    private long dropped;

    @SuppressWarnings("NullAway.Init")
    private transient StalledSteps stalls;

    @SuppressWarnings("NullAway.Init")
    private transient Transactions transactions;

    @SuppressWarnings("NullAway.Init")
    private transient BroadcastState<Boolean, Shared> shared;

    @SuppressWarnings("NullAway.Init")
    private transient Unassigned loose;

    @SuppressWarnings("NullAway.Init")
    private transient EndOfInputCheck endCheck;

    TransactionBuffer(String name, List<String> topics, Ending ending) {
        this.ending = ending;
        this.name = name;
        topics.forEach(topic -> outputs.put(topic, Split.rows(topic)));
    }

    static Warnings warnings(String name, ProcessingTimeService clock) {
        return new Warnings("Debezium steps \"" + name + "\"", clock::getCurrentProcessingTime);
    }

    /** Rows outside transactions are spread by their own keys. */
    static String keyOf(Item.Row row) {
        return isInTransaction(row.event())
                ? Objects.requireNonNull(row.event().transaction())
                : row.topic() + " " + row.event().keyText();
    }

    private static boolean isInTransaction(ChangeEvent event) {
        return event.order() > 0;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        shared = context.getOperatorStateStore()
                .getBroadcastState(
                        new MapStateDescriptor<>("braid.steps.gate.v1", Types.BOOLEAN, InferredTypes.of(Shared.class)));
        Shared known = shared.get(true);
        if (known != null) {
            snapshotTick = known.snapshotTick();
            snapshotPassed = known.snapshotPassed();
            clock = known.clock();
        }
        transactions = new Transactions(context.getKeyedStateStore(), getKeyedStateBackend(), this::emit);
        loose = new Unassigned(context, this::emit);
        endCheck = new EndOfInputCheck(name, ending, context.getKeyedStateStore(), transactions);
        transactions.forEach((id, transaction) -> {
            transactions.restored(transaction);
            awaitTick(transaction.ticket());
        });
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    public void open() throws Exception {
        super.open();
        ProcessingTimeService time = getProcessingTimeService();
        stalls =
                new StalledSteps(warnings(name, time), transactions, outputs.keySet(), time.getCurrentProcessingTime());
        MetricGroup metrics = getMetricGroup().addGroup("braid");
        metrics.gauge("closedStep", () -> closed);
        metrics.gauge("transactionsWithoutMarker", transactions::waiting);
        metrics.gauge("repeatsDropped", () -> dropped);
        time.scheduleWithFixedDelay(this::everyMinute, MINUTE_MILLIS, MINUTE_MILLIS);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        shared.put(true, new Shared(snapshotTick, Change.NO_VERSION, snapshotPassed, clock));
    }

    @Override
    public void processElement1(StreamRecord<Item.Row> record) throws Exception {
        Item.Row row = record.getValue();
        if (isInTransaction(row.event())) {
            requireMarker(row.event().transaction(), row.event().time());
            endCheck.notePassed(transactions.row(row));
            advance();
        } else if (row.event().order() == 0 && !snapshotPassed) {
            emit(row, 0, SNAPSHOT_STEP);
        } else {
            loose.row(row);
        }
    }

    @Override
    public void processElement2(StreamRecord<Ticket> record) throws Exception {
        Ticket ticket = record.getValue();
        if (ticket.transaction() == null) {
            if (ticket.isCounted()) {
                snapshotTick = ticket.time();
            } else {
                loose.ticket(ticket, record.getTimestamp());
            }
            advance();
            return;
        }
        stalls.onTicket(getProcessingTimeService().getCurrentProcessingTime());
        setCurrentKey(ticket.transaction());
        endCheck.notePassed(transactions.ticket(ticket, record.getTimestamp()));
        awaitTick(ticket);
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
        clockHeard = true;
        if (Fills.isNotice(watermark.getTimestamp())) {
            output.emitWatermark(watermark);
            return;
        }
        clockEnded = watermark.getTimestamp() == Times.END;
        clock = clockEnded ? clock : Math.max(clock, watermark.getTimestamp());
        advance();
    }

    private void emit(Item.Row row, long version, long step) {
        output.collect(outputs.get(row.topic()), new StreamRecord<>(row.event().withVersion(version), step));
    }

    private void awaitTick(@Nullable Ticket ticket) {
        if (ticket != null && !ticket.isCounted()) {
            uncounted.add(ticket);
        }
    }

    /** Closes every step that has become whole. */
    private void advance() throws Exception {
        snapshotPassed |= tick >= snapshotTick;
        for (Iterator<Ticket> waiting = uncounted.iterator(); waiting.hasNext(); ) {
            Ticket ticket = waiting.next();
            if (ticket.tick() <= tick) {
                waiting.remove();
                setCurrentKey(ticket.transaction());
                transactions.drop(Objects.requireNonNull(transactions.current()));
                endCheck.notePassed(true);
            }
        }
        loose.reach(tick, getKeyedStateBackend());
        long whole = Math.min(clock, Math.min(transactions.firstUnfinished(), loose.firstUnfinished()) - 1);
        if (snapshotPassed && clockHeard && whole > closed) {
            closed = whole;
            output.emitWatermark(new Watermark(whole));
        }
        if (clockEnded && tick == Times.END && closed != Times.END) {
            endCheck.requireWholeTransactions();
            closed = Times.END;
            output.emitWatermark(Watermark.MAX_WATERMARK);
        }
    }

    private void everyMinute(long now) throws Exception {
        stalls.report(now, snapshotPassed);
        if (transactions.waiting() > 0 && latestCommit > Times.plus(sweptAt, DAY_MILLIS)) {
            sweep();
        }
    }

    /** Drops the rows that have waited a day for their marker, in batches, since state cannot change during a scan. */
    private void sweep() throws Exception {
        sweptAt = latestCommit;
        List<String> stale = new ArrayList<>();
        do {
            stale.clear();
            transactions.forEach((id, transaction) -> {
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
}

package dev.braid.view.step.internal.debezium;

import dev.braid.common.Times;
import dev.braid.connect.InputException;
import dev.braid.engine.operator.ChainedOperator;
import dev.braid.engine.operator.Warnings;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.Change;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tells the transaction buffers when the snapshot is read: Debezium has written all of it, and every partition is read
 * to end offsets taken after that. It is one subtask. Stamped tickets pass through, so that both outputs have the
 * clock's watermarks.
 */
public final class SnapshotWatch extends ChainedOperator<Ticket>
        implements TwoInputStreamOperator<Ticket, Item.Progress, Ticket> {
    static final OutputTag<Ticket> READ = new OutputTag<>("snapshot", Ticket.TYPE);

    private static final long MINUTE_MILLIS = 60_000;
    private static final long serialVersionUID = 1L;

    /** Asks for the end offsets of topics, without holding up the task. */
    @FunctionalInterface
    public interface Ends extends Serializable {
        CompletableFuture<Map<TopicPartition, Long>> now();
    }

    /**
     * What survives a restore; positions are reported again. Checkpoints hold this class by name.
     *
     * @param writing the topics whose snapshot may be unfinished
     * @param version in stored states, and not read
     */
    public record Known(List<String> topics, List<String> writing, long version, long tick, boolean read) {}

    private final String name;
    private final List<String> topics;
    private final @Nullable Ends ends;
    private final Map<TopicPartition, Long> positions = new HashMap<>();
    private final Set<String> writing = new HashSet<>();
    private long tick = Times.START;
    private boolean read;
    private transient boolean asked;
    private transient @Nullable Map<TopicPartition, Long> targets;

    @SuppressWarnings("NullAway.Init")
    private transient Warnings warnings;

    private transient long openedAt;

    @SuppressWarnings("NullAway.Init")
    private transient ListState<Known> state;

    /** Without {@code ends}, the source says when the snapshot is read. */
    SnapshotWatch(String name, List<String> topics, @Nullable Ends ends) {
        this.name = name;
        this.topics = topics.stream().sorted().toList();
        this.ends = ends;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        state = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("braid.steps.snapshot.v1", InferredTypes.of(Known.class)));
        writing.addAll(topics);
        for (Known known : state.get()) {
            if (!known.topics().containsAll(topics)) {
                throw new InputException("the checkpoint's steps are of the topics " + known.topics() + ", and the job"
                        + " reads " + topics + "; a table cannot join steps that have passed, so start afresh");
            }
            writing.retainAll(known.writing());
            tick = known.tick();
            read = known.read();
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    public void open() throws Exception {
        super.open();
        warnings = TransactionBuffer.warnings(name, getProcessingTimeService());
        openedAt = getProcessingTimeService().getCurrentProcessingTime();
        getProcessingTimeService().scheduleWithFixedDelay(now -> sayWhatIsMissing(), MINUTE_MILLIS, MINUTE_MILLIS);
        askOnceWritten();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        state.update(
                List.of(new Known(new ArrayList<>(topics), new ArrayList<>(writing), Change.NO_VERSION, tick, read)));
    }

    @Override
    public void processElement1(StreamRecord<Ticket> ticket) {
        if (ticket.getValue().transaction() == null) {
            output.collect(READ, ticket);
        } else {
            output.collect(ticket);
        }
    }

    @Override
    public void processWatermark1(Watermark watermark) {
        output.emitWatermark(watermark);
    }

    @Override
    public void processWatermark2(Watermark ignored) {}

    @Override
    public void processElement2(StreamRecord<Item.Progress> record) {
        if (read) {
            return;
        }
        Item.Progress news = record.getValue();
        tick = Math.max(tick, news.tick());
        switch (news.kind()) {
            case POSITION ->
                positions.merge(new TopicPartition(news.topic(), news.partition()), news.value(), Math::max);
            case TABLE_WRITTEN -> writing.remove(news.topic());
            case WRITTEN -> writing.clear();
            case READ -> targets = Map.of();
            default -> throw new IllegalArgumentException(news.toString());
        }
        askOnceWritten();
        tellOnceRead();
    }

    private void askOnceWritten() {
        Ends broker = ends;
        if (broker != null && writing.isEmpty() && !asked && !read) {
            asked = true;
            new EndOffsetsQuery(broker, getProcessingTimeService(), this::sayUnanswered, this::readTo).ask();
        }
    }

    private void sayUnanswered(String why) {
        sayWaiting("for Kafka to say where the snapshot ends, and goes on when it answers: " + why);
    }

    private void readTo(Map<TopicPartition, Long> endOffsets) {
        targets = endOffsets;
        tellOnceRead();
    }

    private void tellOnceRead() {
        if (!read && targets != null && unread(targets).findAny().isEmpty()) {
            read = true;
            output.collect(READ, new StreamRecord<>(new Ticket(null, 0, 0, tick, Times.START, 0, 0)));
        }
    }

    private Stream<Map.Entry<TopicPartition, Long>> unread(Map<TopicPartition, Long> wanted) {
        return wanted.entrySet().stream().filter(end -> positions.getOrDefault(end.getKey(), 0L) < end.getValue());
    }

    private void sayWhatIsMissing() {
        if (read) {
            return;
        }
        if (targets != null) {
            unread(targets)
                    .findFirst()
                    .ifPresent(end -> sayWaiting(
                            "for the snapshot to be read: topic " + end.getKey().topic()
                                    + ", partition " + end.getKey().partition() + " is at offset "
                                    + positions.getOrDefault(end.getKey(), 0L) + " of " + end.getValue()));
        } else if (!writing.isEmpty()) {
            sayWaiting("for the end of Debezium's snapshot of " + new TreeSet<>(writing) + ". Check that the connector"
                    + " is running; if it has finished, commit any change in the database");
        }
    }

    private void sayWaiting(String what) {
        warnings.waiting("snapshot", () -> "the first step has waited since " + Times.instant(openedAt) + " " + what);
    }
}

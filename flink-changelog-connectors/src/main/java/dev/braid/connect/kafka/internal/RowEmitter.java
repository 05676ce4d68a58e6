package dev.braid.connect.kafka.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.connect.kafka.internal.Decoding.Row;
import dev.braid.connect.kafka.spi.StepDecoder;
import dev.braid.engine.operator.Warnings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitState;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Everything between a fetched record and the output. It runs in the task's thread alone. */
final class RowEmitter<T, O> implements RecordEmitter<ConsumerRecord<byte[], byte[]>, O, KafkaPartitionSplitState> {
    private static final Logger LOG = LoggerFactory.getLogger(RowEmitter.class);

    /** A record that an outage keeps from being decoded. Its partition's offset stays before it. */
    private record Stalled(ConsumerRecord<byte[], byte[]> record, Partition partition, long since) {}

    private final TopicInputSpec input;
    private final Intake<T, O> intake;
    private final Decoding<T> decoding;
    private final @Nullable ChangePlacer<T> changes;
    private final Partitions<O> partitions;
    private final Counter rejected;
    private final Warnings warnings;
    private @Nullable Stalled stalled;

    RowEmitter(TopicInputSpec input, Intake<T, O> intake, Partitions<O> partitions, SourceReaderContext context)
            throws Exception {
        this.input = input;
        this.intake = intake;
        this.decoding = new Decoding<>(intake.decoder(), new DecoderContext(context));
        this.changes = ChangePlacer.of(intake.decoder());
        this.partitions = partitions;
        this.warnings = input.warnings();
        MetricGroup metrics = context.metricGroup().addGroup("braid");
        this.rejected = metrics.counter("rowsRejected");
        metrics.gauge("partitionsLoading", partitions::loading);
    }

    /** While it is, no further record may be given to it. */
    boolean isStalled() {
        return stalled != null;
    }

    void retry() throws Exception {
        Stalled again = Objects.requireNonNull(stalled);
        emitRecord(again.record, partitions.outputOf(again.partition), again.partition);
    }

    @Override
    public void emitRecord(ConsumerRecord<byte[], byte[]> record, SourceOutput<O> out, KafkaPartitionSplitState state)
            throws Exception {
        Partition partition = (Partition) state;
        Decoding.Outcome<T> outcome = decoding.decode(record);
        long now = System.currentTimeMillis();
        if (outcome.outage() != null) {
            stall(new Stalled(record, partition, stalled == null ? now : stalled.since), outcome.outage());
            return;
        }
        stalled = null;
        partition.onRecord(record.offset(), record.timestamp(), now);
        long latest = Times.START;
        for (Row<T> row : outcome.rows()) {
            latest = Math.max(latest, row.time());
        }
        long limit = Times.plus(now, input.pace().maxAhead());
        if (outcome.failure() != null) {
            setAside(record, DeadLetters.reason(outcome.failure()), outcome.failure(), out);
        } else if (latest > limit) {
            setAside(record, DeadLetters.aheadOfClock(latest, input), null, out);
        }
        // To leave out a table's change would leave its row wrong for ever.
        if (latest <= limit || input.isTable()) {
            for (Row<T> row : outcome.rows()) {
                emit(row.time() <= limit ? row : redated(row, record, partition, now), record, partition, now, out);
            }
        }
        partition.setCurrentOffset(record.offset() + 1);
    }

    private Row<T> redated(Row<T> row, ConsumerRecord<?, ?> record, Partition partition, long now) {
        return new Row<>(row.value(), partition.present(Math.min(record.timestamp(), now)), false);
    }

    private void emit(Row<T> row, ConsumerRecord<?, ?> record, Partition partition, long now, SourceOutput<O> out) {
        boolean wasThere = partition.isLoading() && record.offset() < partitions.firstEnd(partition);
        T value = row.value();
        if (changes != null) {
            boolean afterGap = wasThere && partition.hasPassedGap() && partitions.isCompacted(partition);
            value = changes.placed(value, row.time(), partition.order(), afterGap);
        }
        collect(wasThere ? intake.atFirstStart().apply(value) : value, row, partition, now, out);
    }

    private void collect(T value, Row<T> row, Partition partition, long now, SourceOutput<O> out) {
        out.collect(intake.asRow().apply(value), row.time());
        if (row.movesWatermark()) {
            partition.onRow(row.time(), now);
        }
    }

    private void setAside(
            ConsumerRecord<byte[], byte[]> record, String reason, @Nullable Exception cause, SourceOutput<O> out) {
        DeadLetter letter = DeadLetters.of(record, reason);
        if (intake.asLetter() != null) {
            out.collect(intake.asLetter().apply(letter), RecordDecoder.timestamp(record));
        } else if (intake.decoder() instanceof StepDecoder) {
            throw DeadLetters.stop(letter, "Its step could never close without it", cause);
        } else if (!intake.drops()) {
            throw DeadLetters.stop(letter, DeadLetters.remedy(input.wording(), false), cause);
        }
        rejected.inc();
        if (Long.bitCount(rejected.getCount()) == 1) {
            LOG.warn(
                    "Dead letter {} of this subtask, at offset {} of {}-{}: {}",
                    rejected.getCount(),
                    letter.offset(),
                    letter.topic(),
                    letter.partition(),
                    JobStoppedException.quote(letter.reason()));
        }
    }

    private void stall(Stalled at, Throwable outage) {
        stalled = at;
        warnings.waiting(
                "decoder",
                () -> "has waited since " + Times.instant(at.since) + " to decode the record at "
                        + Losses.place(at.partition.getTopicPartition()) + ", offset " + at.record.offset()
                        + ", because a service that its deserializer needs does not answer: "
                        + JobStoppedException.quote(outage)
                        + ". It goes on when that is back; check the schema registry, its address and the login");
    }

    void onFetchEmitted(Map<TopicPartition, Long> positions) {
        positions.forEach((name, position) -> {
            Partition partition = partitions.get(name);
            if (partition != null && partition.reported != position) {
                partition.skipTo(position);
                partition.reported = position;
                for (Row<T> row : rowsAt(name, position)) {
                    collect(row.value(), row, partition, System.currentTimeMillis(), partitions.outputOf(partition));
                }
            }
        });
        partitions.advance();
    }

    private List<Row<T>> rowsAt(TopicPartition name, long position) {
        try {
            return decoding.onPosition(name, position);
        } catch (Exception e) {
            ExceptionUtils.rethrow(e);
            return List.of();
        }
    }
}

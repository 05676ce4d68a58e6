package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.ttl.internal.Times;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.connector.kafka.source.reader.KafkaSourceReader;
import org.apache.flink.connector.kafka.source.reader.fetcher.KafkaSourceFetcherManager;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitState;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.UserCodeClassLoader;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stock reader, which here also sends each partition's watermark: after a fetch, or an answer of the broker. */
final class TopicReader<O> extends KafkaSourceReader<O> {
    private static final Logger LOG = LoggerFactory.getLogger(TopicReader.class);

    private final Emitter<O> emitter;
    private final Pace pace;
    private final @Nullable EndWatch watch;
    private final CompletableFuture<Void> begun = new CompletableFuture<>();
    private boolean firstPoll = true;

    private TopicReader(
            Properties properties,
            Pace pace,
            Emitter<O> emitter,
            SourceReaderContext context,
            PositionReader.Metrics metrics)
            throws Brokers.Problem {
        // The connector ignores the queues that it asks for, and uses the fetcher manager's own.
        super(
                new FutureCompletingBlockingQueue<>(),
                new KafkaSourceFetcherManager(
                        new FutureCompletingBlockingQueue<>(),
                        () -> new PositionReader(properties, context, metrics, emitter::onFetchEmitted),
                        finished -> {}),
                emitter,
                configuration(properties),
                context,
                metrics);
        this.emitter = emitter;
        this.pace = pace;
        this.watch = pace.watchesEnds()
                ? new EndWatch(properties, pace.lookEvery(), splitFetcherManager.getQueue()::notifyAvailable)
                : null;
    }

    static <O> TopicReader<O> create(Properties properties, Pace pace, Intake<?, O> intake, SourceReaderContext context)
            throws Exception {
        intake.open(new DeserializationSchema.InitializationContext() {
            @Override
            public MetricGroup getMetricGroup() {
                return context.metricGroup().addGroup("deserializer");
            }

            @Override
            public UserCodeClassLoader getUserCodeClassLoader() {
                return context.getUserCodeClassLoader();
            }
        });
        Emitter<O> emitter = new Emitter<>(intake, context.metricGroup().addGroup("braid"));
        return new TopicReader<>(properties, pace, emitter, context, new PositionReader.Metrics(context));
    }

    private static Configuration configuration(Properties properties) {
        Configuration configuration = new Configuration();
        properties.stringPropertyNames().forEach(name -> configuration.setString(name, properties.getProperty(name)));
        return configuration;
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        if (event instanceof LoadingEnumerator.Begin begin) {
            emitter.firstEnds = begin.firstEnds();
            begun.complete(null);
        }
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return firstPoll ? begun : super.isAvailable();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<O> output) throws Exception {
        if (firstPoll) {
            if (!begun.isDone()) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            firstPoll = false;
            emitter.output = output;
            if (emitter.partitions.isEmpty() && !pace.bounded()) {
                output.emitWatermark(new Watermark(Times.LOADED));
                output.markIdle();
            }
        }
        InputStatus status = super.pollNext(output);
        // After the poll, which may have reset the availability that the watch had signalled.
        if (watch != null) {
            emitter.onEnds(watch.latest());
        }
        return status;
    }

    @Override
    public void addSplits(List<KafkaPartitionSplit> splits) {
        super.addSplits(splits);
        if (watch != null) {
            watch.watch(emitter.partitions.keySet());
        }
    }

    @Override
    protected KafkaPartitionSplitState initializedState(KafkaPartitionSplit split) {
        Partition partition = new Partition(split, pace);
        emitter.partitions.put(split.getTopicPartition(), partition);
        emitter.countLoading();
        return partition;
    }

    @Override
    protected void onSplitFinished(Map<String, KafkaPartitionSplitState> finished) {
        super.onSplitFinished(finished);
        finished.values().forEach(split -> emitter.partitions.remove(split.getTopicPartition()));
    }

    @Override
    public void close() throws Exception {
        try (EndWatch closed = watch) {
            super.close();
        }
    }

    /** Everything between a fetched record and the output. It runs in the task's thread alone. */
    private static final class Emitter<O>
            implements RecordEmitter<ConsumerRecord<byte[], byte[]>, O, KafkaPartitionSplitState> {
        private final Intake<?, O> intake;
        private final Counter rejected;
        private final Map<TopicPartition, Partition> partitions = new HashMap<>();
        private Map<TopicPartition, Long> firstEnds = Map.of();
        private @Nullable ReaderOutput<O> output;
        private EndWatch.@Nullable Ends ends;
        private volatile int loading;

        Emitter(Intake<?, O> intake, MetricGroup metrics) {
            this.intake = intake;
            this.rejected = metrics.counter("rowsRejected");
            metrics.gauge("partitionsLoading", () -> loading);
        }

        @Override
        public void emitRecord(
                ConsumerRecord<byte[], byte[]> record, SourceOutput<O> out, KafkaPartitionSplitState state)
                throws Exception {
            Partition partition = (Partition) state;
            boolean wasThere = partition.isLoading() && record.offset() < firstEnd(partition);
            DeadLetter letter = intake.read(record, wasThere, new Rows<>(partition, out));
            partition.setCurrentOffset(record.offset() + 1);
            if (letter != null) {
                rejected.inc();
                if (Long.bitCount(rejected.getCount()) == 1) {
                    LOG.warn(
                            "Dead letter {} of this subtask, at offset {} of {}: {}",
                            rejected.getCount(),
                            letter.offset(),
                            partition.getTopicPartition(),
                            letter.reason());
                }
            }
        }

        void onFetchEmitted(Map<TopicPartition, Long> positions) {
            positions.forEach((name, position) -> {
                Partition partition = partitions.get(name);
                if (partition != null && partition.reported != position) {
                    partition.setCurrentOffset(position);
                    partition.reported = position;
                    try {
                        intake.onPosition(name, position, new Rows<>(partition, outputOf(partition)));
                    } catch (Exception e) {
                        ExceptionUtils.rethrow(e);
                    }
                }
            });
            advance();
        }

        @SuppressWarnings("ReferenceEquality") // Asked after every record: each answer is a new object.
        void onEnds(EndWatch.@Nullable Ends latest) {
            if (latest != ends) {
                ends = latest;
                advance();
            }
        }

        private void advance() {
            long now = System.currentTimeMillis();
            for (Partition partition : partitions.values()) {
                partition.advance(firstEnd(partition), ends, now, outputOf(partition));
            }
            if (loading > 0) {
                countLoading();
                if (loading == 0) {
                    LOG.info("Loaded {}", partitions.keySet());
                }
            }
        }

        void countLoading() {
            loading = (int)
                    partitions.values().stream().filter(Partition::isLoading).count();
        }

        /** A partition that was added after the first start has nothing to load. */
        private long firstEnd(Partition partition) {
            return firstEnds.getOrDefault(partition.getTopicPartition(), 0L);
        }

        private SourceOutput<O> outputOf(Partition partition) {
            return Objects.requireNonNull(output).createOutputForSplit(partition.splitId());
        }
    }

    private record Rows<O>(Partition partition, SourceOutput<O> out) implements RecordDecoder.Output<O> {
        @Override
        public void emit(O row, long time) {
            out.collect(row, time);
            partition.onRow(time);
        }

        @Override
        public void emitWithoutWatermark(O row, long time) {
            out.collect(row, time);
        }
    }
}

package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.spi.Brokers;
import dev.braid.engine.operator.Warnings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.connector.kafka.source.reader.KafkaSourceReader;
import org.apache.flink.connector.kafka.source.reader.fetcher.KafkaSourceFetcherManager;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitState;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * The stock reader, which here also sends each partition's watermark: after a fetch, or an answer of the broker. It
 * starts on a split only once the broker has shown that none of its records is lost.
 */
final class TopicSourceReader<O> extends KafkaSourceReader<O> {
    private static final long RETRY_MILLIS = 1_000;

    private final TopicInputSpec input;
    private final Partitions<O> partitions;
    private final RowEmitter<?, O> emitter;
    private final EndWatch watch;
    private final Warnings warnings;
    private final PartitionWaitMonitor waits;
    private final List<TimedSplit> unchecked = new ArrayList<>();
    private final Set<TopicPartition> assigned = new HashSet<>();
    private final CompletableFuture<Void> begun = new CompletableFuture<>();
    private CompletableFuture<Void> retry = CompletableFuture.completedFuture(null);
    private EndWatch.Look seen;
    private long answeredAt = System.currentTimeMillis();
    private boolean firstPoll = true;
    private boolean noMoreSplits;

    private TopicSourceReader(
            TopicInputSpec input,
            Partitions<O> partitions,
            RowEmitter<?, O> emitter,
            SourceReaderContext context,
            PositionReader.Metrics metrics,
            FutureCompletingBlockingQueue<RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>>> fetches)
            throws Brokers.Problem {
        // Version 3 of the connector needs the same queue in both places. Later ones ignore it, and make their own.
        super(
                fetches,
                new KafkaSourceFetcherManager(
                        fetches,
                        () -> new PositionReader(input, context, metrics, emitter::onFetchEmitted),
                        finished -> {}),
                emitter,
                configuration(input.properties()),
                context,
                metrics);
        this.input = input;
        this.partitions = partitions;
        this.emitter = emitter;
        this.warnings = input.warnings();
        this.waits = new PartitionWaitMonitor(input, (kind, message) -> warnings.waiting(kind, () -> message));
        this.watch = new EndWatch(input, splitFetcherManager.getQueue()::notifyAvailable);
        this.seen = watch.latest();
    }

    static <O> TopicSourceReader<O> create(TopicInputSpec input, Intake<?, O> intake, SourceReaderContext context)
            throws Exception {
        Partitions<O> partitions = new Partitions<>(input, context);
        RowEmitter<?, O> emitter = new RowEmitter<>(input, intake, partitions, context);
        return new TopicSourceReader<>(
                input,
                partitions,
                emitter,
                context,
                new PositionReader.Metrics(context),
                new FutureCompletingBlockingQueue<>());
    }

    private static Configuration configuration(Properties properties) {
        Configuration configuration = new Configuration();
        properties.stringPropertyNames().forEach(name -> configuration.setString(name, properties.getProperty(name)));
        return configuration;
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        if (event instanceof ReaderEvents.Begin begin) {
            partitions.begin(begin);
            begun.complete(null);
        } else if (event instanceof ReaderEvents.Reply reply) {
            partitions.onReply(reply);
        }
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        if (firstPoll) {
            return begun;
        }
        return emitter.isStalled() ? retry : super.isAvailable();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<O> output) throws Exception {
        if (firstPoll) {
            if (!begun.isDone()) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            firstPoll = false;
            partitions.open(output, !assigned.isEmpty());
        }
        InputStatus status = InputStatus.MORE_AVAILABLE;
        if (!emitter.isStalled()) {
            status = super.pollNext(output);
        } else if (retry.isDone()) {
            emitter.retry();
        }
        // After the poll, which may have reset the availability that the watch had signalled.
        look(watch.latest());
        if (!emitter.isStalled()) {
            return status;
        }
        // The task stays free for checkpoints, so an outage costs no restart.
        if (retry.isDone()) {
            retry = new CompletableFuture<Void>().completeOnTimeout(null, RETRY_MILLIS, TimeUnit.MILLISECONDS);
        }
        return InputStatus.NOTHING_AVAILABLE;
    }

    @SuppressWarnings("ReferenceEquality") // Asked after every record: each look is a new object.
    private void look(EndWatch.Look latest) throws Exception {
        if (latest == seen) {
            return;
        }
        seen = latest;
        TopicSurvey survey = latest.survey();
        Exception failure = latest.failure();
        if (failure != null) {
            if (failure instanceof Brokers.Problem problem && problem.isRefusal() && survey == null) {
                throw problem;
            }
            warnings.waiting("broker", () -> PartitionWaitMonitor.forBroker(answeredAt, failure));
        } else if (survey != null) {
            answeredAt = survey.askedAt();
            onSurvey(survey, latest.recovering());
        }
    }

    private void onSurvey(TopicSurvey survey, boolean recovering) {
        TopicSurvey.Details details = survey.details();
        if (details != null) {
            Losses.requireNone(input, survey, partitions.all());
            if (!unchecked.isEmpty() && survey.ends().keySet().containsAll(assigned)) {
                super.addSplits(List.copyOf(Losses.admit(input, survey, unchecked)));
                unchecked.clear();
                watch.detailsSeen();
                if (noMoreSplits) {
                    super.notifyNoMoreSplits();
                }
            }
        }
        if (unchecked.isEmpty()) {
            partitions.onSurvey(survey, recovering);
        }
        if (details != null) {
            waits.check(partitions.all(), partitions.found(), partitions::firstEnd, survey, details);
        }
    }

    @Override
    public void addSplits(List<KafkaPartitionSplit> splits) {
        for (KafkaPartitionSplit split : splits) {
            unchecked.add(TimedSplit.of(split));
            assigned.add(split.getTopicPartition());
        }
        watch.watch(assigned);
    }

    @Override
    public void notifyNoMoreSplits() {
        noMoreSplits = true;
        if (unchecked.isEmpty()) {
            super.notifyNoMoreSplits();
        }
    }

    @Override
    public List<KafkaPartitionSplit> snapshotState(long checkpointId) {
        List<KafkaPartitionSplit> splits = new ArrayList<>(super.snapshotState(checkpointId));
        splits.addAll(unchecked);
        return splits;
    }

    @Override
    protected KafkaPartitionSplitState initializedState(KafkaPartitionSplit split) {
        return partitions.add(split);
    }

    @Override
    protected void onSplitFinished(Map<String, KafkaPartitionSplitState> finished) {
        super.onSplitFinished(finished);
        finished.values().forEach(split -> partitions.remove(split.getTopicPartition()));
    }

    @Override
    public void close() throws Exception {
        try (EndWatch closed = watch) {
            super.close();
        }
    }
}

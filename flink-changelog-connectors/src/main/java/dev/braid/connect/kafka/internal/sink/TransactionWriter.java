package dev.braid.connect.kafka.internal.sink;

import dev.braid.connect.InputException;
import dev.braid.connect.kafka.internal.sink.PendingTransaction.Written;
import dev.braid.connect.kafka.spi.OutputTopic;
import dev.braid.connect.kafka.spi.SizeLimit;
import dev.braid.connect.kafka.spi.TransactionalSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Flink's Kafka writer, noting the offsets of each transaction's records. */
public final class TransactionWriter<T>
        implements StatefulSinkWriter<T, Object>, CommittingSinkWriter<T, PendingTransaction> {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionWriter.class);
    private static final long CLOSE_SECONDS = 5;
    private static final int KAFKAS_BATCH_BYTES = 16_384;

    private final String topic;
    private final BrokerWatch watch;
    private final StatefulSinkWriter<T, Object> writer;
    private final SimpleVersionedSerializer<Object> committables;

    /** By partition. The producer's thread fills it, and is done with it after a flush. */
    private final Map<Integer, Written> written = new ConcurrentSkipListMap<>();

    private long lastCheckpoint;

    public static <T> TransactionWriter<T> open(
            TransactionalSink<T> sink, WriterInitContext context, Collection<Object> restored) throws IOException {
        BrokerWatch watch = new BrokerWatch(sink, "take records for");
        watch.enter();
        try {
            return new TransactionWriter<>(sink, context, restored, watch);
        } catch (IOException | RuntimeException e) {
            watch.close();
            explainRefusal(sink, e);
            throw e;
        } finally {
            watch.leave();
        }
    }

    private TransactionWriter(
            TransactionalSink<T> sink, WriterInitContext context, Collection<Object> restored, BrokerWatch watch)
            throws IOException {
        this.watch = watch;
        topic = sink.target().topic();
        lastCheckpoint = context.getRestoredCheckpointId().orElse(0);
        boolean hasRun = lastCheckpoint > 0 || context.getTaskInfo().getAttemptNumber() > 0;
        int topicBytes = SizeLimit.ofTopic(sink.target().await(hasRun));
        Properties producer = sink.producerProperties();
        // A broker refuses a batch above the topic's limit, however small its records.
        int batchBytes = SizeLimit.setting(producer, ProducerConfig.BATCH_SIZE_CONFIG, KAFKAS_BATCH_BYTES);
        producer.put(ProducerConfig.BATCH_SIZE_CONFIG, String.valueOf(Math.min(batchBytes, topicBytes)));
        StockSink<T> stock = new StockSink<>(sink, producer);
        committables = stock.committableSerializer();
        writer = stock.writer(new AcknowledgingContext(context, this::note), restored);
    }

    /** No restart mends a missing right or an old broker. */
    private static void explainRefusal(TransactionalSink<?> sink, Exception failure) {
        OutputTopic target = sink.target();
        if (ExceptionUtils.findThrowable(failure, AuthorizationException.class).isPresent()) {
            throw new InputException(
                    target.cluster() + " denies this user what the output " + sink.uid() + " needs; allow Read, Write"
                            + " and DescribeConfigs on the topic " + target.topic() + ", and Write on the"
                            + " transactional ids that start with " + sink.prefix(),
                    failure);
        }
        if (ExceptionUtils.findThrowable(failure, UnsupportedVersionException.class)
                .isPresent()) {
            throw new InputException(
                    target.cluster() + " cannot list its transactions; the output " + sink.uid()
                            + " needs Kafka 3.0 or later",
                    failure);
        }
    }

    private void note(@Nullable RecordMetadata answer) {
        if (answer != null && answer.hasOffset()) {
            int partition = answer.partition();
            written.merge(partition, new Written(partition, answer.offset(), answer.offset(), 1), Written::and);
        }
    }

    @Override
    public void write(T row, Context context) throws IOException, InterruptedException {
        watch.enter();
        writer.write(row, context);
        watch.leave();
    }

    @Override
    public void flush(boolean endOfInput) throws IOException, InterruptedException {
        watch.enter();
        writer.flush(endOfInput);
        watch.leave();
    }

    @Override
    public Collection<PendingTransaction> prepareCommit() throws IOException, InterruptedException {
        List<Written> where = List.copyOf(written.values());
        written.clear();
        watch.enter();
        Collection<?> prepared = ((CommittingSinkWriter<?, ?>) writer).prepareCommit();
        watch.leave();
        List<PendingTransaction> pending = new ArrayList<>();
        for (Object each : prepared) {
            pending.add(new PendingTransaction(KafkaTransaction.of(each, committables), topic, lastCheckpoint, where));
        }
        return pending;
    }

    @Override
    public List<Object> snapshotState(long checkpoint) throws IOException {
        lastCheckpoint = checkpoint;
        watch.enter();
        List<Object> states = writer.snapshotState(checkpoint);
        watch.leave();
        return states;
    }

    /**
     * Closing aborts the open transaction, which in an outage would block until Flink killed the TaskManager. So it is
     * cut short, and the next writer or the broker's timeout aborts the transaction. A failure is only logged, since
     * one in a cancelled task also kills the TaskManager, and every record of a checkpoint has been flushed by now.
     */
    @Override
    public void close() {
        watch.close();
        Thread closer = new Thread(
                () -> {
                    try {
                        writer.close();
                    } catch (Exception e) {
                        LOG.warn("A transaction in the topic {} may stay open until it times out", topic, e);
                    }
                },
                "braid-kafka-close");
        closer.start();
        try {
            TimeUnit.SECONDS.timedJoin(closer, CLOSE_SECONDS);
            closer.interrupt();
            closer.join();
        } catch (InterruptedException e) {
            closer.interrupt();
            Thread.currentThread().interrupt();
        }
    }
}

package dev.braid.e2e.kafka;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.table.Change;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Inputs of plain text on the shared broker, whose watermarks keep right behind their rows. */
final class Topics {
    static final Broker BROKER = Broker.shared();

    /** A consumer that closes waits for its fetch, so short fetches make short tests. */
    static final KafkaCluster KAFKA = KafkaCluster.at(BROKER.address()).with("fetch.max.wait.ms", "30");

    static final SimpleStringSchema TEXT = new SimpleStringSchema();

    private static final AtomicLong LSN = new AtomicLong();

    private Topics() {}

    static KafkaInput<String> events(String topic) {
        return KafkaInput.events(KAFKA, topic, TEXT).disorder(Duration.ZERO).uid("events");
    }

    static KafkaInput<Change<String, String>> table(String topic) {
        return KafkaInput.table(KAFKA, topic, TEXT, TEXT)
                .disorder(Duration.ZERO)
                .uid("table");
    }

    /** A change event of a row with an id and a name. Its log position is new, and its record has the same time. */
    static ProducerRecord<byte[], byte[]> debezium(String topic, String op, long time, String id, String name) {
        String value = ("{'op':'%s','after':{'id':'%s','name':'%s'},"
                        + "'source':{'connector':'postgresql','lsn':%d,'ts_ms':%d}}")
                .formatted(op, id, name, LSN.incrementAndGet(), time);
        long stamp = Math.min(time, System.currentTimeMillis());
        return Broker.record(topic, 0, stamp, "{\"id\":\"" + id + "\"}", value.replace('\'', '"'));
    }

    /** Waits for the job to stop, and gives the message that its user gets. */
    static String stopOf(Job job) throws Exception {
        try (job) {
            Throwable thrown = catchThrowable(job::awaitEnd);
            return ExceptionUtils.findThrowable(
                            thrown, cause -> cause instanceof JobStoppedException || cause instanceof InputException)
                    .map(Throwable::getMessage)
                    .orElseThrow(() -> new AssertionError("The job did not stop for its input", thrown));
        }
    }

    /** A record that the broker has and readers cannot get yet, which keeps its partition behind at a test's will. */
    static final class OpenTransaction implements AutoCloseable {
        private final KafkaProducer<byte[], byte[]> producer;

        OpenTransaction(ProducerRecord<byte[], byte[]> record) throws Exception {
            producer =
                    BROKER.producer(Map.of("transactional.id", BROKER.name("open"), "transaction.timeout.ms", 600_000));
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(record).get();
        }

        void commit() {
            producer.commitTransaction();
        }

        void abort() {
            producer.abortTransaction();
        }

        @Override
        public void close() {
            producer.close(Duration.ZERO);
        }
    }
}

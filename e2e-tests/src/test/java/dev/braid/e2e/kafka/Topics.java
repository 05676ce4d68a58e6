package dev.braid.e2e.kafka;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Broker;
import dev.braid.table.Change;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Inputs of plain text on the shared broker, whose watermarks keep right behind their rows. */
final class Topics {
    static final Broker BROKER = Broker.shared();

    /** A consumer that closes waits for its fetch, so short fetches make short tests. */
    static final KafkaCluster KAFKA = KafkaCluster.at(BROKER.address()).with("fetch.max.wait.ms", "30");

    static final SimpleStringSchema TEXT = new SimpleStringSchema();

    private Topics() {}

    static KafkaInput<String> events(String topic) {
        return KafkaInput.events(KAFKA, topic, TEXT).disorder(Duration.ZERO).uid("events");
    }

    static KafkaInput<Change<String, String>> table(String topic) {
        return KafkaInput.table(KAFKA, topic, TEXT, TEXT)
                .disorder(Duration.ZERO)
                .uid("table");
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

package dev.braid.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** Other tests take what the broker reports as the truth. */
class BrokerTest {
    @Test
    void showsCommittedRecordsOnly() throws Exception {
        Broker broker = Broker.shared();
        String topic = broker.compactedTopic("plain", 2);
        broker.send(topic, "a", "1");
        broker.send(topic, "b", "2");
        broker.send(topic, "a", null);
        try (var producer = broker.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(Broker.record(topic, null, null, "c", "3")).get();
            producer.abortTransaction();
        }

        assertThat(broker.fold(topic)).isEqualTo(Map.of("b", "2"));
    }
}

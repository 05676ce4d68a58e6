package dev.braid.broker;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.spi.Dump;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.examples.Topics;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Fills a broker with the topics that the templates read. */
public final class SampleTopics {
    private static final List<String> PLAIN = List.of(
            "flights.scheduled",
            "flights.departed",
            "flights.weather",
            "flights.planes",
            "impressions",
            "clicks",
            "orders",
            "payments",
            "rates",
            "pageviews");
    private static final int PARTITIONS = 2;

    private SampleTopics() {}

    /** Returns the number of records in each topic. */
    public static Map<String, Integer> load(String address) throws ExecutionException, InterruptedException {
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        for (String topic : PLAIN) {
            // Rows are dealt out in turn, so that no partition is silent.
            Dump.scan(
                    Topics.sampleOf(topic),
                    row -> records.add(new ProducerRecord<>(topic, records.size() % PARTITIONS, null, withNulls(row))));
        }
        Dump.scan(
                Topics.sampleOf("shop"),
                line -> records.add(new ProducerRecord<>(line.text("topic"), line.text("key"), line.text("value"))));
        Map<String, Integer> counts = new LinkedHashMap<>();
        records.forEach(record -> counts.merge(record.topic(), 1, Integer::sum));

        Map<String, Object> client = Map.of("bootstrap.servers", address);
        try (Admin admin = Admin.create(client);
                var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
            admin.createTopics(counts.keySet().stream()
                            .map(topic -> new NewTopic(topic, PARTITIONS, (short) 1))
                            .toList())
                    .all()
                    .get();
            // An answer for every partition shows that each has its leader.
            KafkaCluster.at(address).endOffsets(List.copyOf(counts.keySet()));
            for (Future<?> sent : records.stream().map(producer::send).toList()) {
                sent.get();
            }
        }
        return counts;
    }

    /** An empty cell is null. */
    private static String withNulls(JsonRecord row) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(row.fields());
        fields.replaceAll((name, value) -> "".equals(value) ? null : value);
        return JsonRecord.of(fields).toString();
    }
}

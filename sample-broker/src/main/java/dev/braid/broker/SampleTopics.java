package dev.braid.broker;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.spi.Dump;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.examples.Topics;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
            "authorizations",
            "settlements",
            "cards",
            "holders",
            "daily-rates",
            "fee-tiers",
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
        records.stream()
                .filter(record -> record.topic().equals("authorizations"))
                .forEach(SampleTopics::trace);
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

    /** Gives a record a header of W3C Trace Context, whose trace id is the row's. */
    private static void trace(ProducerRecord<String, String> record) {
        long id = Long.parseLong(
                Objects.requireNonNull(JsonRecord.parse(record.value()).text("id")));
        record.headers()
                .add("traceparent", "00-%032x-%016x-01".formatted(id, id).getBytes(StandardCharsets.UTF_8));
    }

    /** An empty cell is null. */
    private static String withNulls(JsonRecord row) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(row.fields());
        fields.replaceAll((name, value) -> "".equals(value) ? null : value);
        return JsonRecord.of(fields).toString();
    }
}

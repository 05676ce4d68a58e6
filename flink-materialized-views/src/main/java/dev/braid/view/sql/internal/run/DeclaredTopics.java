package dev.braid.view.sql.internal.run;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.spi.Brokers;
import dev.braid.connect.kafka.spi.InsertOnce;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.plan.model.InsertedRow;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Creates the topics that a script declares, and writes the values that it inserts, before the job starts. */
public final class DeclaredTopics {
    private final Sources sources;
    private final Once<Map<TopicPartition, Long>> prepared = new Once<>();
    private final Map<String, Integer> inserted = new LinkedHashMap<>();

    DeclaredTopics(Sources sources) {
        this.sources = sources;
    }

    /** How many rows have been written for each relation that has values. Those of earlier runs do not count. */
    public Map<String, Integer> inserted() {
        return Collections.unmodifiableMap(inserted);
    }

    /** Whether there is something to do for a relation even if no query reads it. */
    public boolean needsPreparing(Relation relation) {
        return relation.isOnTopic()
                && (!relation.values().isEmpty()
                        || (statesTopic(relation) && sources.settings().kafka() != null));
    }

    private static boolean statesTopic(Relation relation) {
        return relation.with().has("PARTITIONS", "REPLICAS", "RETENTION_MS");
    }

    /** Returns where the topic ended before the rows that were inserted now, or nothing if none were. */
    public Map<TopicPartition, Long> prepare(Relation relation) {
        return prepared.get(relation.id(), () -> {
            String topic = Objects.requireNonNull(Sources.source(relation).topic());
            if (statesTopic(relation)) {
                // Kafka's retention goes by a record's stamp, and would delete a row with an old one at once.
                boolean stamped = relation.values().stream().anyMatch(row -> row.time() != null);
                new TopicSetup(sources.kafka(relation), topic, relation.with())
                        .create(!relation.stream(), brokers -> stamped ? (Long) TopicSetup.FOREVER : null);
            }
            return relation.values().isEmpty() ? Map.of() : insert(relation, topic);
        });
    }

    private Map<TopicPartition, Long> insert(Relation relation, String topic) {
        KafkaCluster kafka = sources.kafka(relation);
        SerializationSchema<SqlRow> values = RegistryTopics.writer(sources, relation, topic, false);
        SerializationSchema<SqlRow> keys =
                relation.key().isEmpty() ? null : RegistryTopics.writer(sources, relation, topic, true);
        Map<String, Integer> copies = new HashMap<>();
        Map<String, Supplier<ProducerRecord<byte[], byte[]>>> records = new LinkedHashMap<>();
        for (InsertedRow row : relation.values()) {
            String identity = row.identity(relation);
            records.put(identity + " #" + copies.merge(identity, 1, Integer::sum), () -> {
                byte[] value = values.serialize(row.row());
                if (value == null) {
                    throw row.at().refuse("a null that is not wrapped would be a tombstone, which inserts nothing");
                }
                return new ProducerRecord<>(
                        topic, null, row.time(), keys == null ? null : keys.serialize(row.row()), value);
            });
        }
        try {
            InsertOnce.Written written = new InsertOnce(kafka.properties(), topic).write(records);
            inserted.put(relation.name(), written.records());
            return written.endsBefore();
        } catch (Brokers.Problem | KafkaException e) {
            throw relation.values()
                    .get(0)
                    .at()
                    .refuse(
                            "cannot insert into " + relation.name() + ": " + e.getMessage()
                                    + (TopicSetup.isMissing(e) ? ", as the declaration does WITH (PARTITIONS=1)" : ""),
                            e);
        }
    }
}

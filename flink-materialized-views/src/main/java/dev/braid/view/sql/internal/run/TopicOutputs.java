package dev.braid.view.sql.internal.run;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.connect.kafka.spi.Brokers;
import dev.braid.table.Change;
import dev.braid.view.ZStream;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewTopic;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.Insertion;
import dev.braid.view.sql.internal.plan.OutputClause;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.RecordLayout;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.SourceClause;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a query's result to its topic: the one that it names or, as in ksqlDB, its own name in capitals. Each method
 * that writes returns the reports of the rows that are too large for the topic.
 */
public final class TopicOutputs {
    private final Script script;
    private final Sources sources;
    private final Assembly assembly;
    private final ServedRelations served;
    private final boolean dropOversized;

    public TopicOutputs(Sources sources, Assembly assembly, ServedRelations served, boolean dropOversized) {
        this.script = sources.script();
        this.sources = sources;
        this.assembly = assembly;
        this.served = served;
        this.dropOversized = dropOversized;
    }

    /**
     * Writes each result that has a topic, and prepares the topics that the script declares.
     *
     * @param onUse is run before a relation is added or prepared
     * @return the topic of each result, by its name
     */
    public Map<String, String> writeAll(Runnable onUse) {
        Map<String, String> topics = new LinkedHashMap<>();
        for (Relation relation : script.relations()) {
            String topic = topic(relation);
            if (topic != null) {
                refuseLoop(relation, topic);
                refuseSharedTopic(relation, topic, topics);
                topics.put(relation.name(), topic);
            }
        }
        for (Relation relation : script.relations()) {
            String topic = topics.get(relation.name());
            if (topic != null) {
                onUse.run();
                sources.rejected().add(writeResult(relation, topic));
            } else if (sources.topics().needsPreparing(relation)) {
                onUse.run();
                sources.topics().prepare(relation);
            }
        }
        return topics;
    }

    private DataStream<JsonRecord> writeResult(Relation relation, String topic) {
        if (relation.stream()) {
            return writeStream(relation, topic);
        }
        ZStream<SqlRow> rows = assembly.read(relation, "topic", "its topic");
        if (!OutputClause.isChangelog(relation)) {
            return writeView(relation, topic, served.shaped(relation, rows));
        }
        assembly.refuseChange(relation, topic);
        return writeChangelog(relation, topic, rows);
    }

    /** A view's topic holds that view alone. Streams may share one. */
    private void refuseSharedTopic(Relation relation, String topic, Map<String, String> earlier) {
        earlier.forEach((other, taken) -> {
            if (taken.equals(topic) && !(relation.stream() && script.get(other).stream())) {
                throw relation.at()
                        .refuse(other + " is already written to the topic " + topic + ", which a view cannot share;"
                                + " name another with WITH (KAFKA_TOPIC='…')");
            }
        });
    }

    /** The topic that the relation's rows are written to, if any. */
    private @Nullable String topic(Relation relation) {
        Insertion insertion = script.insertionOf(relation);
        if (insertion != null) {
            return insertion.target().isOnTopic() ? insertion.target().with().text("KAFKA_TOPIC") : null;
        }
        boolean written = relation.derived() != null
                && !script.queries().contains(relation.name())
                && (relation.with().has("KAFKA_TOPIC") || script.readsKafka(relation));
        return written ? OutputClause.topic(relation) : null;
    }

    /** A result that reached its own input, through any number of topics, would come round for ever. */
    private void refuseLoop(Relation result, String topic) {
        Set<String> seen = new HashSet<>();
        Deque<Relation> writers = new ArrayDeque<>(List.of(result));
        while (!writers.isEmpty()) {
            for (Relation input : script.withUpstream(writers.pop())
                    .filter(Relation::isOnTopic)
                    .toList()) {
                String read = input.with().text("KAFKA_TOPIC", "");
                if (read.equals(topic)) {
                    throw result.at()
                            .refuse(result.name() + " would be written to the topic " + topic + ", which it reads"
                                    + " through " + input.name() + "; name another with WITH (KAFKA_TOPIC='…')");
                } else if (seen.add(read)) {
                    script.relations().stream()
                            .filter(each -> read.equals(topic(each)))
                            .forEach(writers::add);
                }
            }
        }
    }

    private DataStream<JsonRecord> writeView(Relation relation, String name, Served view) {
        With with = relation.with();
        new TopicSetup(sources.kafka(relation), name, with).check();
        ViewTopic topic = ViewTopic.of(sources.kafka(relation), name);
        topic = with.has("PARTITIONS") ? topic.partitions(with.count("PARTITIONS")) : topic;
        topic = with.has("REPLICAS") ? topic.replicas(with.count("REPLICAS")) : topic;
        return (dropOversized ? topic.dropOversized() : topic).writeWithRejects(view);
    }

    /** Writes a created stream, or the rows of an INSERT into a declared one. Records are stamped with ROWTIME. */
    private DataStream<JsonRecord> writeStream(Relation relation, String topic) {
        KafkaCluster kafka = sources.kafka(relation);
        Insertion insertion = script.insertionOf(relation);
        Relation target = insertion == null ? relation : insertion.target();
        if (insertion == null) {
            new TopicSetup(kafka, topic, relation.with()).create(false, brokers -> sourceRetention(brokers, relation));
        } else {
            refuseUnread(insertion);
            sources.topics().prepare(target);
        }
        KafkaOutput<SqlRow> output =
                KafkaOutput.events(kafka, topic, RegistryTopics.writer(sources, target, topic, false));
        if (!target.key().isEmpty() && RecordLayout.of(target).keyFormat() != SourceClause.KeyFormat.NONE) {
            output.key(RegistryTopics.writer(sources, target, topic, true));
        }
        if (relation.timed()) {
            output.stampWithEventTime();
        }
        Streams streams = assembly.streams();
        return write(output, relation, insertion == null ? streams.written(relation) : streams.inserted(insertion));
    }

    /** Kafka's retention goes by a record's stamp, so a result must be kept for as long as its sources are. */
    private @Nullable Long sourceRetention(Brokers brokers, Relation result) throws Brokers.Problem {
        Long longest = null;
        for (Relation input : script.withUpstream(result).toList()) {
            if (input.stream() && input.isOnTopic()) {
                Long retention = TopicSetup.retention(brokers, input.with().text("KAFKA_TOPIC", ""));
                if (retention != null && (longest == null || Long.compareUnsigned(retention, longest) > 0)) {
                    longest = retention;
                }
            }
        }
        boolean ends = script.withUpstream(result)
                .noneMatch(each -> each.stream()
                        && each.derived() == null
                        && (each.isOnTopic()
                                || (each.source() == null && each.values().isEmpty())));
        return ends && result.timed() ? (Long) TopicSetup.FOREVER : longest;
    }

    /** A bounded job reads a topic only to where it ended at the start. */
    private void refuseUnread(Insertion insertion) {
        Relation target = insertion.target();
        if (script.isRead(target) && sources.settings().timeSettings().bounded()) {
            throw insertion
                    .query()
                    .at()
                    .refuse("a bounded run would not read the rows that it inserts into " + target.name()
                            + "; make that stream with CREATE STREAM … AS, or query it in a second run");
        }
    }

    /** Writes a view as upserts and tombstones. */
    private DataStream<JsonRecord> writeChangelog(Relation relation, String topic, ZStream<SqlRow> view) {
        if (relation.key().isEmpty()) {
            throw relation.at()
                    .refuse(relation.name() + " has no key for the records of its topic; give it one with GROUP BY, or"
                            + " write it as JSON");
        }
        KafkaCluster kafka = sources.kafka(relation);
        SerializationSchema<SqlRow> keys = RegistryTopics.writer(sources, relation, topic, true);
        SerializationSchema<SqlRow> values = RegistryTopics.writer(sources, relation, topic, false);
        new TopicSetup(kafka, topic, relation.with()).create(true, brokers -> null);
        DataStream<Change<SqlRow, SqlRow>> changes = view.groupBy(
                        new KeyColumnsOnly(relation.name(), relation.columns().size(), relation.key()), SqlRow.TYPE)
                .uid(relation.uid("changelog"))
                .toChanges();
        return write(KafkaOutput.table(kafka, topic, keys, values), relation, changes);
    }

    /** A row with null outside its key, so that the key's columns keep their places. */
    @SuppressWarnings("serial") // The list is immutable.
    private record KeyColumnsOnly(String view, int width, List<Integer> key) implements KeySelector<SqlRow, SqlRow> {
        @Override
        public SqlRow getKey(SqlRow row) {
            if (key.size() == 1 && row.get(key.get(0)) == null) {
                throw new JobStoppedException(
                        "the row " + JobStoppedException.quote(row) + " of " + view + " has a null"
                                + " key, which a table's topic cannot hold; leave it out with WHERE, or use COALESCE");
            }
            @Nullable Object[] values = new Object[width];
            key.forEach(column -> values[column] = row.get(column));
            return SqlRow.of(values);
        }
    }

    private <T> DataStream<JsonRecord> write(KafkaOutput<T> output, Relation relation, DataStream<T> rows) {
        if (dropOversized) {
            output.dropOversized();
        }
        output.uid("sql-" + relation.id() + "-out").write(rows);
        return output.rejected();
    }
}

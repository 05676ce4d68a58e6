package dev.braid.view.sql.internal.run;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.connect.kafka.spi.Brokers;
import dev.braid.connect.kafka.spi.OutputTopic;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewTopic;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.io.RecordFormat;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.Relation;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.SourceClause;
import java.util.Locale;
import java.util.Objects;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Writes a query's result to its topic: the one that it names or, as in ksqlDB, its own name in capitals. */
public final class TopicOutputs {
    private static final int BROKER_DEFAULT = -1;

    private TopicOutputs() {}

    public static String topic(Relation relation) {
        return with(relation).text("KAFKA_TOPIC", relation.name().toUpperCase(Locale.ROOT));
    }

    /** A result that was written to its own input would come round for ever. */
    public static void refuseLoop(Script script, Relation relation) {
        for (Relation input : script.withUpstream(relation).toList()) {
            SourceClause source = input.source();
            if (source != null && source.path() == null && topic(relation).equals(source.topic())) {
                throw relation.at()
                        .refuse(relation.name() + " would be written to the topic " + source.topic()
                                + ", which it reads" + " through " + input.name()
                                + "; name another with WITH (KAFKA_TOPIC='…')");
            }
        }
    }

    /** Returns the reports of the rows that are too large for the topic. */
    public static DataStream<JsonRecord> writeView(
            KafkaCluster kafka, Relation relation, Served view, boolean dropOversized) {
        With with = with(relation);
        ViewTopic topic = ViewTopic.of(kafka, topic(relation));
        topic = with.has("PARTITIONS") ? topic.partitions(with.count("PARTITIONS")) : topic;
        topic = with.has("REPLICAS") ? topic.replicas(with.count("REPLICAS")) : topic;
        return (dropOversized ? topic.dropOversized() : topic).writeWithRejects(view);
    }

    /** Returns the reports of the rows that are too large for the topic. */
    public static DataStream<JsonRecord> writeStream(
            KafkaCluster kafka, Relation relation, DataStream<SqlRow> rows, boolean dropOversized) {
        create(kafka, topic(relation), with(relation), false);
        RecordFormat format = RecordFormat.of(relation);
        KafkaOutput<SqlRow> output = KafkaOutput.events(kafka, topic(relation), format::writeValue);
        if (!relation.key().isEmpty()) {
            output.key(format::writeKey);
        }
        if (dropOversized) {
            output.dropOversized();
        }
        output.uid("sql-" + relation.id() + "-out").write(rows);
        return output.rejected();
    }

    /** Does nothing if the topic exists. */
    static void create(KafkaCluster kafka, String topic, With with, boolean compacted) {
        int partitions = with.has("PARTITIONS") ? with.count("PARTITIONS") : BROKER_DEFAULT;
        int replicas = with.has("REPLICAS") ? with.count("REPLICAS") : BROKER_DEFAULT;
        try {
            new OutputTopic(kafka.properties(), topic, partitions, (short) replicas, compacted).prepare();
        } catch (Brokers.Problem problem) {
            throw problem.fatal();
        }
    }

    private static With with(Relation relation) {
        return Objects.requireNonNull(relation.derived()).with();
    }
}

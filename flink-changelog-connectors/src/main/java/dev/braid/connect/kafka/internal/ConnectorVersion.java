package dev.braid.connect.kafka.internal;

import dev.braid.engine.FlinkRelease;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;

/** Which flink-connector-kafka the job has: version 3, which was built for Flink 1.20, or a later one. */
public final class ConnectorVersion {
    /** True from version 4. It is found without loading the sink, which version 3 cannot do on Flink 2. */
    public static final boolean POOLS_IDS = KafkaPartitionSplit.class.getResource(
                    "/org/apache/flink/connector/kafka/sink/TransactionNamingStrategy.class")
            != null;

    private ConnectorVersion() {}

    /** Refuses, while the job is built, what would otherwise fail on the cluster for a missing class. */
    public static void requireItFitsFlink() {
        if (!POOLS_IDS && !FlinkRelease.IS_1_20) {
            throw new IllegalStateException("This job has the flink-connector-kafka that was built for Flink 1.20, and"
                    + " runs on Flink 2. Import braid-bom in place of braid-bom-flink-1.20, and build the job again");
        }
    }
}

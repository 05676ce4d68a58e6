package dev.braid.connect.kafka.spi;

import dev.braid.common.Times;
import dev.braid.engine.operator.Upstream;
import java.util.Properties;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerConfig;

/** Refuses a job that would run without ever committing what it writes. */
public final class Commits {
    private Commits() {}

    public static void require(DataStream<?> rows, Properties properties, String uid) {
        var checkpoints = rows.getExecutionEnvironment().getCheckpointConfig();
        long timeout = Long.parseLong(properties
                .getProperty(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG)
                .strip());
        if (checkpoints.isCheckpointingEnabled() && checkpoints.getCheckpointInterval() >= timeout) {
            throw new IllegalStateException(
                    "the transactions of " + uid + " would time out after " + Times.span(timeout)
                            + ", before a checkpoint commits them;"
                            + " checkpoint more often, or raise transactionTimeout(..)");
        }
        if (!Upstream.isBounded(rows) && !checkpoints.isCheckpointingEnabled()) {
            throw new IllegalStateException("the output " + uid + " commits at checkpoints, and this job takes none;"
                    + " call env.enableCheckpointing(..) first");
        }
    }
}

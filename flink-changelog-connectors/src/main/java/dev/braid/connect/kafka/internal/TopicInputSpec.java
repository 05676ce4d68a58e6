package dev.braid.connect.kafka.internal;

import dev.braid.common.Wording;
import dev.braid.engine.operator.Warnings;
import java.io.Serializable;
import java.util.List;
import java.util.Properties;

/**
 * What an input reads, and how.
 *
 * @param whole whether its first start needs every record from offset 0, as a table's does
 */
@SuppressWarnings("serial") // The list is immutable.
public record TopicInputSpec(
        String uid, Properties properties, List<String> topics, Pace pace, boolean whole, Wording wording)
        implements Serializable {

    TopicInputSpec with(Properties other) {
        return new TopicInputSpec(uid, other, topics, pace, whole, wording);
    }

    /** Whether its records are changes, of which a missed one leaves a row wrong for ever. */
    boolean isTable() {
        return whole || pace.loadFirst();
    }

    Warnings warnings() {
        return new Warnings("Kafka input \"" + uid + "\"", System::currentTimeMillis);
    }
}

package dev.braid.connect.kafka;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Settings for time that a program gives to each of its Kafka inputs, as {@link KafkaInput}'s calls of the same names
 * take them. Null leaves an input's default.
 *
 * @param quietPeriod has no bearing on a bounded input
 */
public record KafkaTimeSettings(
        boolean bounded,
        @Nullable Duration quietPeriod,
        @Nullable Duration maxAhead) {
    /** Sets them on the input, and its disorder too unless that is null. */
    public void apply(KafkaInput<?> input, @Nullable Duration disorder) {
        if (disorder != null) {
            input.disorder(disorder);
        }
        if (maxAhead != null) {
            input.maxAhead(maxAhead);
        }
        if (bounded) {
            input.bounded();
        } else if (quietPeriod != null) {
            input.quietPeriod(quietPeriod);
        }
    }
}

package dev.braid.connect.kafka;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Settings for time that a program takes once, as from its arguments, and gives to each of its Kafka inputs.
 *
 * @param bounded whether the inputs {@linkplain KafkaInput#bounded end} at the end offsets of the job's first start
 * @param quietPeriod the {@linkplain KafkaInput#quietPeriod longest} that a silent partition holds results back, or
 *     null for the input's default. It has no bearing on a bounded input
 * @param maxAhead how far {@linkplain KafkaInput#maxAhead ahead of the clock} a row may be stamped, or null for the
 *     input's default
 */
public record KafkaTimeSettings(
        boolean bounded,
        @Nullable Duration quietPeriod,
        @Nullable Duration maxAhead) {
    /**
     * Gives these settings to one input, with a disorder of its own.
     *
     * @param input the input, before it is read
     * @param disorder how far a row may be {@linkplain KafkaInput#disorder behind an earlier one}, or null to leave
     *     that as it is
     * @throws IllegalArgumentException if a span is negative, or the quiet period is zero
     * @throws IllegalStateException if the input already has another rule for silent partitions than the quiet period
     */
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

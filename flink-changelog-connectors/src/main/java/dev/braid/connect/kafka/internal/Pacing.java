package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.KafkaInput;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the user of the command or of SQL has said about time in topics. Null leaves an input's default. */
public record Pacing(
        boolean bounded,
        @Nullable Duration quietPeriod,
        @Nullable Duration maxAhead) {

    public Pacing(boolean bounded, @Nullable Duration quietPeriod) {
        this(bounded, quietPeriod, null);
    }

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

package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.KafkaInput;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How time moves in the topics of the command and of SQL, whose users need not have said. */
public record Pacing(boolean bounded, @Nullable Duration quietPeriod) {

    private static final Duration DISORDER = Duration.ofSeconds(5);
    private static final Duration IDLE_AFTER = Duration.ofSeconds(10);

    public void apply(KafkaInput<?> input, @Nullable Duration disorder) {
        input.disorder(Objects.requireNonNullElse(disorder, DISORDER));
        if (bounded) {
            input.bounded();
        } else if (quietPeriod != null) {
            input.quietPeriod(quietPeriod);
        } else {
            input.idleAfter(IDLE_AFTER);
        }
    }
}

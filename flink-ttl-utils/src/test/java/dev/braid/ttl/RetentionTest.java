package dev.braid.ttl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class RetentionTest {
    @Test
    void refusesZeroNegativeAndOverflowingTtlsByName() {
        assertThatThrownBy(() -> Retention.eventTime(Duration.ZERO))
                .hasMessageContaining("event-time TTL 0ms is not positive");
        assertThatThrownBy(() -> Retention.processingTime(Duration.ofMinutes(-5)))
                .hasMessageContaining("processing-time TTL -5m is not positive");
        assertThatThrownBy(() ->
                        Retention.eventTime(ChronoUnit.MILLENNIA.getDuration().multipliedBy(1_000_000)))
                .hasMessageContainingAll("event-time TTL", "overflows", "forever()");
        assertThatThrownBy(() -> Retention.eventTime(Duration.ofNanos(10))).hasMessageContaining("milliseconds");
    }

    @Test
    void readsWhatItPrints() {
        for (Retention retention : List.of(
                Retention.forever(),
                Retention.eventTime(Duration.ofMinutes(90)),
                Retention.processingTime(Duration.ofMillis(1500)).sinceLastAccess())) {
            assertThat(Retention.parse(retention.toString())).isEqualTo(retention);
        }
    }

    @Test
    void comesFromTheConfigurationOrNamesTheBadSetting() {
        Configuration config = Configuration.fromMap(Map.of("good", "2 h Event-Time since-write", "bad", "2h"));

        assertThat(Retention.fromConfig(config, "good", Retention.forever()))
                .isEqualTo(Retention.eventTime(Duration.ofHours(2)));
        assertThat(Retention.fromConfig(config, "absent", Retention.forever())).isEqualTo(Retention.forever());
        assertThatThrownBy(() -> Retention.fromConfig(config, "bad", Retention.forever()))
                .hasMessageContainingAll("Setting bad", "1h event-time");
    }
}

package dev.braid.cli.run;

import dev.braid.connect.kafka.KafkaTimeSettings;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of a job that may read Kafka. */
public final class KafkaOptions {
    @Mixin
    private KafkaAddresses addresses = new KafkaAddresses();

    @Option(names = "--bounded", description = "Read Kafka's topics to where they end now, and stop.")
    private boolean bounded;

    @Option(
            names = "--quiet-period",
            paramLabel = "SPAN",
            converter = Spans.Positive.class,
            description = "For live event times: let the clock close a silent topic's time, so that results wait this"
                    + " long at most. Left out, a partition that is silent for 10s follows the clock if its rows"
                    + " keep up with it, and is passed over otherwise.")
    private @Nullable Duration quietPeriod;

    @Option(
            names = "--max-ahead",
            paramLabel = "SPAN",
            converter = Spans.Positive.class,
            description = "How far ahead of the clock a row in Kafka may be stamped. Default: 1h.")
    private @Nullable Duration maxAhead;

    public KafkaAddresses addresses() {
        return addresses;
    }

    /** Whether a job that reads these files and topics goes on until it is stopped. */
    public boolean isEndless(String... locations) {
        return !bounded && Stream.of(locations).anyMatch(KafkaAddresses::names);
    }

    public KafkaTimeSettings timeSettings() {
        return new KafkaTimeSettings(bounded, quietPeriod, maxAhead);
    }
}

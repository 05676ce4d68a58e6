package dev.braid.examples.command.run;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import java.io.IOException;
import java.io.Reader;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for inputs and outputs of the form {@code kafka://HOST:PORT/TOPIC}. */
public final class KafkaOptions {
    private static final Pattern URL = Pattern.compile("kafka://([^/]+)/([\\w.-]{1,249})", Pattern.CASE_INSENSITIVE);
    private static final Duration DISORDER = Duration.ofSeconds(5);
    private static final Duration IDLE_AFTER = Duration.ofSeconds(10);

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "Properties for Kafka's clients, as for SASL or TLS.")
    private @Nullable String config;

    @Option(names = "--bounded", description = "Read Kafka's topics to where they end now, and stop.")
    private boolean bounded;

    @Option(
            names = "--quiet-period",
            paramLabel = "SPAN",
            converter = Spans.Positive.class,
            description = "For live event times: let the clock close a silent topic's time, so that results wait this"
                    + " long at most. Left out, a partition that is silent for 10s is passed over.")
    private @Nullable Duration quietPeriod;

    public static boolean names(String location) {
        return location.toLowerCase(Locale.ROOT).startsWith("kafka:");
    }

    /** Throws an IllegalArgumentException if the URL is malformed. */
    public static String topic(String url) {
        Matcher parts = parts(url);
        KafkaCluster.at(parts.group(1));
        return parts.group(2);
    }

    public KafkaCluster cluster(String url) {
        return configured(KafkaCluster.at(parts(url).group(1)));
    }

    /** With the properties of {@code --kafka-config}. */
    public KafkaCluster configured(KafkaCluster cluster) {
        if (config == null) {
            return cluster;
        }
        Properties properties = new Properties();
        try (Reader file = Files.newBufferedReader(Paths.get(config))) {
            properties.load(file);
        } catch (IOException | IllegalArgumentException e) {
            throw new Failure("cannot read --kafka-config " + config + " as a file of properties in UTF-8", e);
        }
        // The command names the brokers, whatever a file that other tools share may say.
        properties.remove("bootstrap.servers");
        return cluster.with(properties);
    }

    /** Whether a job that reads these files and topics goes on until it is stopped. */
    public boolean isEndless(String... locations) {
        return !bounded && Stream.of(locations).anyMatch(KafkaOptions::names);
    }

    public boolean bounded() {
        return bounded;
    }

    public Optional<Duration> quietPeriod() {
        return Optional.ofNullable(quietPeriod);
    }

    public void pace(KafkaInput<?> input, @Nullable Duration disorder) {
        input.disorder(Objects.requireNonNullElse(disorder, DISORDER));
        if (bounded) {
            input.bounded();
        } else if (quietPeriod != null) {
            input.quietPeriod(quietPeriod);
        } else {
            input.idleAfter(IDLE_AFTER);
        }
    }

    private static Matcher parts(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + url + "' is not like kafka://localhost:9092/orders");
        }
        return parts;
    }
}

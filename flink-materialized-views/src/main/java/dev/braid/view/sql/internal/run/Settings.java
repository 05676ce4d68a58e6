package dev.braid.view.sql.internal.run;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaTimeSettings;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How a job reads what its script declares. */
public record Settings(@Nullable KafkaCluster kafka, KafkaTimeSettings timeSettings, Set<Choice> choices) {
    /** What the user has said of rows that cannot be used. */
    public enum Choice {
        DIVERT_UNREADABLE,
        DROP_UNREADABLE,
        DROP_LATE
    }

    public Settings withKafka(KafkaCluster cluster) {
        return new Settings(cluster, timeSettings, choices);
    }

    public Settings bounded() {
        return new Settings(
                kafka, new KafkaTimeSettings(true, timeSettings.quietPeriod(), timeSettings.maxAhead()), choices);
    }

    public Settings withQuietPeriod(Duration period) {
        return new Settings(
                kafka, new KafkaTimeSettings(timeSettings.bounded(), period, timeSettings.maxAhead()), choices);
    }

    public Settings withMaxAhead(Duration span) {
        return new Settings(
                kafka, new KafkaTimeSettings(timeSettings.bounded(), timeSettings.quietPeriod(), span), choices);
    }

    public Settings with(Choice choice) {
        Set<Choice> more = EnumSet.of(choice);
        more.addAll(choices);
        return new Settings(kafka, timeSettings, more);
    }

    boolean has(Choice choice) {
        return choices.contains(choice);
    }

    boolean divert() {
        return has(Choice.DIVERT_UNREADABLE);
    }
}

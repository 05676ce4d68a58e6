package dev.braid.view.sql.internal.run;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.internal.Pacing;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a job reads what its script declares.
 *
 * @param divert whether an unreadable row is reported, rather than the end of the job
 */
public record Settings(@Nullable KafkaCluster kafka, Pacing pacing, boolean divert) {

    public Settings withKafka(KafkaCluster cluster) {
        return new Settings(cluster, pacing, divert);
    }

    public Settings bounded() {
        return new Settings(kafka, new Pacing(true, pacing.quietPeriod()), divert);
    }

    public Settings withQuietPeriod(Duration period) {
        return new Settings(kafka, new Pacing(pacing.bounded(), period), divert);
    }

    public Settings diverting() {
        return new Settings(kafka, pacing, true);
    }
}

package dev.braid.connect.kafka.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Wording;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.engine.report.Claims;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.OutputTag;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What an output does with a result that is too large for its topic.
 *
 * @param dropped whether the user has said that counting is enough
 * @param calls how a Java program reads the reports or drops them
 */
public record Oversized(String topic, Wording wording, boolean dropped, String calls) implements Serializable {
    public static final OutputTag<JsonRecord> REPORTS = new OutputTag<>("oversized", JsonRecord.TYPE);

    /** For one subtask. */
    public Handler open(Claims claims, MetricGroup metrics) {
        return new Handler(
                this, claims.isClaimed(REPORTS), metrics.addGroup("braid").counter("rowsOversized"));
    }

    /** Sets aside the results of one subtask. */
    public record Handler(Oversized rule, boolean claimed, Counter count) {
        /** Sets aside a result that has no headers of the user's. */
        public void setAside(
                byte @Nullable [] key, byte @Nullable [] value, String excess, Consumer<JsonRecord> reports) {
            setAside(key, value, KafkaHeaders.NONE, excess, reports);
        }

        /** Stops the job, unless the reports are read or the user has chosen to drop the results. */
        public void setAside(
                byte @Nullable [] key,
                byte @Nullable [] value,
                KafkaHeaders headers,
                String excess,
                Consumer<JsonRecord> reports) {
            if (!claimed && !rule.dropped()) {
                throw new JobStoppedException(rule.stop(key, value, headers, excess));
            }
            count.inc();
            if (claimed) {
                reports.accept(rule.report(key, value, headers, excess));
            }
        }
    }

    private String stop(byte @Nullable [] key, byte @Nullable [] value, KafkaHeaders headers, String excess) {
        String flag = "add --rejects FILE";
        return "a result (" + (key == null ? "" : "key " + quote(key) + ", ") + "value " + quote(value) + size(headers)
                + ") is too large for the topic " + topic + ": " + excess + "; raise that, or to go on without such"
                + " results, "
                + wording.pick(calls, "read rejected() of the SqlJob, or call its dropOversized()", flag, flag);
    }

    /** Headers may hold credentials, so a message gives only their size. */
    private static String size(KafkaHeaders headers) {
        long bytes = 0;
        for (Header header : headers.toList()) {
            bytes += header.key().getBytes(UTF_8).length + (header.value() == null ? 0 : header.value().length);
        }
        return headers.isEmpty() ? "" : String.format(Locale.ROOT, ", headers of %,d bytes", bytes);
    }

    private static String quote(byte @Nullable [] bytes) {
        return JobStoppedException.quote(bytes == null ? null : new String(bytes, UTF_8));
    }

    /** As a dead letter, without the place in the topic that this record never had. */
    private JsonRecord report(byte @Nullable [] key, byte @Nullable [] value, KafkaHeaders headers, String excess) {
        DeadLetter letter = new DeadLetter(topic, 0, 0, 0, key, value, "too large for the topic: " + excess);
        Map<String, @Nullable Object> fields =
                new LinkedHashMap<>(letter.toJson().fields());
        List.of("partition", "offset", "timestamp").forEach(fields::remove);
        if (!headers.isEmpty()) {
            fields.put("headers", headers.toJson());
        }
        return JsonRecord.of(fields);
    }
}

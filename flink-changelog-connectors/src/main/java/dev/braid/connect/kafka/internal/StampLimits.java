package dev.braid.connect.kafka.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.operator.Warnings;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.TopicConfig;

/** What a topic does with records that are stamped with their event times, and so may be far from its clock. */
final class StampLimits {
    private final String topic;
    private final long retention;
    private final long before;
    private final long after;
    private final Warnings warnings;

    StampLimits(String topic, Config settings) {
        boolean kept =
                value(settings, TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG).equals("CreateTime");
        boolean deletes =
                value(settings, TopicConfig.CLEANUP_POLICY_CONFIG).contains(TopicConfig.CLEANUP_POLICY_DELETE);
        this.topic = topic;
        this.retention = kept && deletes ? span(settings, TopicConfig.RETENTION_MS_CONFIG) : Long.MAX_VALUE;
        this.before = kept ? span(settings, TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG) : Long.MAX_VALUE;
        this.after = kept ? span(settings, TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG) : Long.MAX_VALUE;
        this.warnings = new Warnings("The output to " + topic, System::currentTimeMillis);
    }

    /** Stops the job for a stamp that the broker would refuse at every restart, and warns of one that has expired. */
    void check(long time, long now) {
        if (time - now > after || now - time > before) {
            String setting = time > now
                    ? TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG
                    : TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG;
            throw new JobStoppedException("a result has the event time " + Times.instant(time) + ", and the topic "
                    + topic + " takes none that is so far from its clock; raise its " + setting
                    + ", or leave such rows out");
        } else if (now - time > retention) {
            warnings.affectsResults(
                    "retention",
                    () -> "a result has the event time " + Times.instant(time) + ", and the topic keeps records for "
                            + Times.span(retention) + " from theirs, so Kafka may delete it at once. Raise the topic's "
                            + TopicConfig.RETENTION_MS_CONFIG);
        }
    }

    private static long span(Config settings, String name) {
        String value = value(settings, name);
        return value.isEmpty() || value.startsWith("-") ? Long.MAX_VALUE : Long.parseLong(value);
    }

    /** Empty if the broker is too old to have the setting. */
    private static String value(Config settings, String name) {
        ConfigEntry entry = settings.get(name);
        return entry == null || entry.value() == null ? "" : entry.value();
    }
}

package dev.braid.connect.debezium.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.table.Change;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs the column values that could not be filled in. */
public final class GapCount {
    private static final Logger LOG = LoggerFactory.getLogger(GapCount.class);

    private final String topic;
    private long count;

    public GapCount(RuntimeContext runtime, String topic) {
        this.topic = topic;
        runtime.getMetricGroup().addGroup("braid").gauge("unavailableValues", () -> count);
    }

    /** The event as a change, its gaps counted. */
    public <K, V> Change<K, V> bind(Event event, Binding<K, V> binding) {
        JsonRecord row = event.row();
        if (row != null && event.incomplete()) {
            for (Object column : Gaps.names(row)) {
                if (Long.bitCount(++count) == 1) {
                    LOG.warn(
                            "{}: column {} is null in a row, since Debezium left it out and no earlier value was read"
                                    + " ({} so far). Read the topic from its snapshot, or set REPLICA IDENTITY FULL",
                            topic,
                            column,
                            count);
                }
            }
        }
        try {
            return binding.change(event);
        } catch (InputException e) {
            throw new InputException(topic + ", key " + event.key() + ": " + e.getMessage(), e);
        }
    }
}

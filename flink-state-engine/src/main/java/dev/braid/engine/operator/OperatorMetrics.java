package dev.braid.engine.operator;

import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.KeyGroupCounters;
import dev.braid.engine.state.PagedState;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/**
 * The one way to name a metric. Counts live in the key groups' counters, so their sum over subtasks survives a rescale.
 */
public final class OperatorMetrics {
    private final MetricGroup group;
    private final KeyGroupCounters counters;
    private final String prefix;

    OperatorMetrics(MetricGroup group, KeyGroupCounters counters, String prefix) {
        this.group = group;
        this.counters = counters;
        this.prefix = prefix;
    }

    /** The metrics of one input or side. */
    public OperatorMetrics of(String label) {
        return new OperatorMetrics(group.addGroup(label), counters, prefix + label + ".");
    }

    public KeyGroupCounter count(String name) {
        KeyGroupCounter count = counters.counter(prefix + name, 0);
        gauge(name, count::sum);
        return count;
    }

    public void gauge(String name, LongSupplier value) {
        group.<Long, Gauge<Long>>gauge(name, value::getAsLong);
    }

    public void held(PagedState<?> state) {
        gauge("rowsHeld", state::rowsHeld);
        gauge("bytesHeld", state::bytesHeld);
    }
}

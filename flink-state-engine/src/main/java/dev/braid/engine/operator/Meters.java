package dev.braid.engine.operator;

import dev.braid.engine.state.Column;
import dev.braid.engine.state.Ledger;
import dev.braid.engine.state.Shelf;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** The one way to name a metric. Counts live in the ledger, so their sum over subtasks survives a rescale. */
public final class Meters {
    private final MetricGroup group;
    private final Ledger ledger;
    private final String prefix;

    Meters(MetricGroup group, Ledger ledger, String prefix) {
        this.group = group;
        this.ledger = ledger;
        this.prefix = prefix;
    }

    /** The metrics of one input or side. */
    public Meters of(String label) {
        return new Meters(group.addGroup(label), ledger, prefix + label + ".");
    }

    public Column count(String name) {
        Column count = ledger.column(prefix + name, 0);
        gauge(name, count::sum);
        return count;
    }

    public void gauge(String name, LongSupplier value) {
        group.<Long, Gauge<Long>>gauge(name, value::getAsLong);
    }

    public void held(Shelf<?> shelf) {
        gauge("rowsHeld", shelf::rowsHeld);
        gauge("bytesHeld", shelf::bytesHeld);
    }
}

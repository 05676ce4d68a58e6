package dev.braid.table.internal;

import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.TemporalReader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * A table operator and who reads it. Readers are added after the operator, so this changes until the job is built, and
 * travels to the cluster as it is then.
 */
@SuppressWarnings("serial") // The lists are of serializable classes.
public final class TableNode implements Serializable {
    private static final long serialVersionUID = 1L;

    private final List<Port> ports;
    private final List<TableNode> readers = new ArrayList<>();
    private final transient List<Consumer<TemporalReader>> inputs = new ArrayList<>();
    private final transient List<TemporalReader> temporalReaders = new ArrayList<>();
    private boolean keepsHistory;
    private boolean isReadLive;
    private long grace;

    /** One input. Its rules are null unless it is a source table's. */
    public record Port(TypeInformation<?> type, @Nullable FoldRules sourceRules, boolean broadcast)
            implements Serializable {
        boolean isSource() {
            return sourceRules != null;
        }
    }

    public TableNode(List<Port> ports) {
        this.ports = List.copyOf(ports);
    }

    List<Port> ports() {
        return ports;
    }

    boolean keepsHistory() {
        return keepsHistory;
    }

    /** Whether it emits changes at once. Every operator does, unless temporal joins are all that depend on it. */
    boolean isLive() {
        return !keepsHistory || isReadLive || readers.stream().anyMatch(TableNode::isLive);
    }

    long grace() {
        return grace;
    }

    public void readLive() {
        isReadLive = true;
    }

    public void reads(TableNode origin) {
        origin.readers.add(this);
        inputs.add(origin::keepHistory);
    }

    /** Has a source table's input told of each temporal join that comes to depend on it. */
    public void reads(Consumer<TemporalReader> source) {
        inputs.add(source);
    }

    public void keepHistory(TemporalReader reader) {
        if (!temporalReaders.contains(reader)) {
            temporalReaders.add(reader);
            keepsHistory = true;
            grace = Math.max(grace, reader.grace());
            inputs.forEach(input -> input.accept(reader));
        }
    }
}

package dev.braid.join.internal;

import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.OutputTag;

/** One input of a join. The label names its state, its metrics and its side outputs. */
public record Side<T>(String label, TypeInformation<T> type) implements Serializable {
    public OutputTag<T> late() {
        return new OutputTag<>("braid.late." + label, type);
    }

    public OutputTag<T> overflow() {
        return new OutputTag<>("braid.overflow." + label, type);
    }
}

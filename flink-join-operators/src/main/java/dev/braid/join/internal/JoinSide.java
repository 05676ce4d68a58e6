package dev.braid.join.internal;

import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.OutputTag;

/** One input of a join. The label names its state, its metrics and its side outputs. */
public record JoinSide<T>(String label, TypeInformation<T> type) implements Serializable {
    public static final String FACT = "fact";
    public static final String TABLE = "table";

    public static <T> JoinSide<T> left(DataStream<T> rows) {
        return new JoinSide<>("left", rows.getType());
    }

    public static <T> JoinSide<T> right(DataStream<T> rows) {
        return new JoinSide<>("right", rows.getType());
    }

    public static <T> JoinSide<T> fact(DataStream<T> rows) {
        return new JoinSide<>(FACT, rows.getType());
    }

    public OutputTag<T> late() {
        return new OutputTag<>("braid.late." + label, type);
    }

    /** The call that gives this side's rows of one kind, such as {@code lateLeft()}, for messages. */
    public String reader(String kind) {
        return switch (label) {
            case "left" -> kind + "Left()";
            case "right" -> kind + "Right()";
            default -> kind + "()";
        };
    }

    public OutputTag<T> overflow() {
        return new OutputTag<>("braid.overflow." + label, type);
    }
}

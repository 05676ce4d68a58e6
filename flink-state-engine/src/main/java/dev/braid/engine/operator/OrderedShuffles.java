package dev.braid.engine.operator;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;

/**
 * Shuffles that keep each key's rows in order across a restore. An unaligned checkpoint stores the rows in a subtask's
 * output, and after rescaling one subtask sends them while another sends later rows of the same keys. So barriers are
 * always aligned on these edges.
 */
public final class OrderedShuffles {
    private OrderedShuffles() {}

    public static <T, K> KeyedStream<T, K> keyBy(DataStream<T> rows, KeySelector<T, K> key, TypeInformation<K> type) {
        return aligned(rows.keyBy(key, type));
    }

    public static <T> DataStream<T> toOneSubtask(DataStream<T> rows) {
        return aligned(rows.global());
    }

    private static <S extends DataStream<?>> S aligned(S shuffled) {

        ((PartitionTransformation<?>) shuffled.getTransformation())
                .getPartitioner()
                .disableUnalignedCheckpoints();
        return shuffled;
    }
}

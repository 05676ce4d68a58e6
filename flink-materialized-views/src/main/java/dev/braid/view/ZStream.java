package dev.braid.view;

import dev.braid.view.internal.WeightedType;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The changes to a collection, step by step. A record's timestamp is its step, which a watermark closes. */
public final class ZStream<T> {
    private final DataStream<Weighted<T>> stream;
    private final TypeInformation<T> rowType;

    private ZStream(DataStream<Weighted<T>> stream, TypeInformation<T> rowType) {
        this.stream = stream;
        this.rowType = rowType;
    }

    public static <T> ZStream<T> of(DataStream<Weighted<T>> stepped) {
        if (stepped.getType() instanceof WeightedType<T> type) {
            return new ZStream<>(stepped, type.rowType());
        }
        throw new IllegalArgumentException(
                "The stream has the type " + stepped.getType() + "; give it the type Weighted.type(rowType)");
    }

    public TypeInformation<T> rowType() {
        return rowType;
    }

    /** The changes as they are made: not consolidated, and with open steps interleaved. */
    public DataStream<Weighted<T>> stream() {
        return stream;
    }
}

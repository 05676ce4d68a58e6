package dev.braid.connect.kafka.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;

/** Runs a Flink format on the bytes of one key or value. */
public final class Deserializers {
    private Deserializers() {}

    /** Some of Flink's formats offer only the method with a collector. */
    public static <T> List<T> rows(DeserializationSchema<T> schema, byte[] bytes) throws IOException {
        List<T> rows = new ArrayList<>(1);
        schema.deserialize(bytes, new ListCollector<>(rows));
        AvroLeftovers.requireNone(schema);
        return rows;
    }
}

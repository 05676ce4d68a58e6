package dev.braid.view.internal;

import dev.braid.common.OperatorIds;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A collection that is there from the first step and never changes. */
public final class Constants {
    private Constants() {}

    public static <T> DataStream<Weighted<T>> of(
            StreamExecutionEnvironment env, List<T> rows, TypeInformation<T> rowType, String uid) {
        TypeSerializer<List<T>> serializer =
                Types.LIST(rowType).createSerializer(env.getConfig().getSerializerConfig());
        DataOutputSerializer buffer = new DataOutputSerializer(256);
        try {
            serializer.serialize(rows, buffer);
        } catch (IOException e) {
            throw new UncheckedIOException("The rows of \"" + uid + "\" cannot be written as " + rowType, e);
        }
        byte[] bytes = buffer.getCopyOfBuffer();
        DataStream<Long> steps = OperatorIds.stateless(env.fromSequence(ZStream.FIRST_STEP, ZStream.FIRST_STEP)
                .setParallelism(1)
                .name("constant " + uid)
                .uid(uid)
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Long>forGenerator(context -> new ClosesAtOnce())
                        .withTimestampAssigner((step, previous) -> step)));
        return OperatorIds.stateless(steps.<Weighted<T>>flatMap(
                        (step, out) -> serializer
                                .deserialize(new DataInputDeserializer(bytes))
                                .forEach(row -> out.collect(Weighted.of(row, 1))),
                        Weighted.type(rowType)))
                .setParallelism(1);
    }

    private static final class ClosesAtOnce implements WatermarkGenerator<Long> {
        @Override
        public void onEvent(Long step, long timestamp, WatermarkOutput output) {
            output.emitWatermark(new Watermark(step));
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput output) {}
    }
}

package dev.braid.cli.run;

import dev.braid.table.InOrder;
import java.util.Map;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;

/** Passes rows on in their order, and counts them in an accumulator. */
public final class Counted<T> extends RichFlatMapFunction<T, T> {
    private static final long serialVersionUID = 1L;

    private final String name;
    private transient LongCounter count;

    private Counted(String name) {
        this.name = name;
    }

    public static <T> DataStream<T> as(DataStream<T> rows, String name) {
        return InOrder.flatMap(rows, name, rows.getType(), new Counted<>(name));
    }

    /**
     * In a task of its own. Flink refuses a checkpoint in which a task had finished if that task has since gained an
     * operator, and a resumed run may gain this one.
     */
    static <T> DataStream<T> unchained(DataStream<T> rows, String name) {
        return rows.global()
                .flatMap(new Counted<>(name), rows.getType())
                .name(name)
                .uid(name + "-count")
                .setParallelism(1);
    }

    /** Zero if nothing has counted under this name. */
    public static long total(Map<String, Object> accumulators, String name) {
        return (Long) accumulators.getOrDefault(name, 0L);
    }

    @Override
    public void open(OpenContext context) {
        count = getRuntimeContext().getLongCounter(name);
    }

    @Override
    public void flatMap(T row, Collector<T> out) {
        count.add(1L);
        out.collect(row);
    }
}

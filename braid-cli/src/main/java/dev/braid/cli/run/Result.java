package dev.braid.cli.run;

import dev.braid.table.InOrder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * One line of a command's output.
 *
 * @param key of the row, in the result of a table
 * @param removes whether that row has gone
 */
public record Result(String line, @Nullable String key, boolean removes) {
    public static Result of(String line) {
        return new Result(line, null, false);
    }

    static DataStream<String> lines(DataStream<Result> results) {
        return InOrder.flatMap(results, "text", Types.STRING, (result, out) -> out.collect(result.line()));
    }
}

package dev.braid.join;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.JoinDriver;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Joins of rows written as words: "a" has the shared key, "k7:a" has the key k7, and "null:a" has a null key. */
final class Words {
    static final String UID = "join";

    /** Generic types are off in every test, so that nothing can fall back to Kryo unseen. */
    static final DriverOptions RESTORING = DriverOptions.defaults().set(PipelineOptions.GENERIC_TYPES, false);

    static final DriverOptions STEADY = RESTORING.restoreBetweenInputs(false);

    interface Definition
            extends BiFunction<DataStream<String>, DataStream<String>, JoinResult<String, String, String>> {}

    private Words() {}

    /** No restores but those asked for, on "hashmap" or "rocksdb". */
    static DriverOptions on(String backend) {
        return STEADY.set(StateBackendOptions.STATE_BACKEND, backend);
    }

    static JoinDriver<String, String, String> drive(Definition join) {
        return drive(RESTORING, join);
    }

    static JoinDriver<String, String, String> drive(DriverOptions options, Definition join) {
        return JoinDriver.start(Types.STRING, Types.STRING, options, join);
    }

    static IntervalJoin<String, String> interval(
            DataStream<String> left, DataStream<String> right, long lower, long upper) {
        return IntervalJoin.of(left, right)
                .on(Words::key, Words::key)
                .between(ms(lower), ms(upper))
                .uid(UID);
    }

    static UnboundedJoin<String, String> unbounded(DataStream<String> left, DataStream<String> right) {
        return UnboundedJoin.of(left, right).on(Words::key, Words::key).uid(UID);
    }

    static String key(String row) {
        int colon = row.indexOf(':');
        if (colon < 0) {
            return "k";
        }
        return row.startsWith("null:") ? null : row.substring(0, colon);
    }

    static String pair(String left, String right) {
        return "(" + (left == null ? "-" : left) + "," + (right == null ? "-" : right) + ")";
    }

    /** The watermark that closes time through {@code time} when there is no grace. */
    static long closing(long time) {
        return time + 1;
    }

    static Duration ms(long millis) {
        return Duration.ofMillis(millis);
    }

    /** Each row as "value@timestamp". */
    static List<String> stamped(List<? extends Emitted<?>> rows) {
        return rows.stream().map(row -> row.value() + "@" + row.timestamp()).toList();
    }

    /** The messages of a failure and its causes, without the stack traces, whose package names would match too. */
    static String messagesOf(Throwable failure) {
        String own = String.valueOf(failure.getMessage()).replace("dev.braid.", "");
        return failure.getCause() == null ? own : own + "\n" + messagesOf(failure.getCause());
    }
}

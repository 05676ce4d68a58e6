package dev.braid.cli.join;

import dev.braid.cli.run.Console;
import dev.braid.common.Times;
import dev.braid.connect.JsonRecord;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.api.common.accumulators.Histogram;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** What {@code --profile} gathers and prints: the facts that decide a join's bounds, its grace and its skew. */
final class Profile {
    static final String DELAYS = "profile.delays";

    private static final String DISORDER = "disorder";
    private static final String KEYS = "keys";
    private static final int KEYS_SHOWN = 5;
    private static final int LONGEST_KEY_SHOWN = 60;

    private Profile() {}

    static void watch(DataStream<JsonRecord> rows, SideOptions side) {
        rows.process(new Watch(side), Types.VOID).uid(side.name() + "-profile").setParallelism(rows.getParallelism());
    }

    static void print(Console console, List<SideOptions> sides, Map<String, Object> accumulators) {
        chart(console, "Delay between partners: the right time less the left", accumulators.get(DELAYS));
        for (SideOptions side : sides) {
            chart(
                    console,
                    "Disorder of the " + side.name() + " input: how far each row is behind an earlier one",
                    accumulators.get(side.counter(DISORDER)));
            if (accumulators.get(side.counter(KEYS)) instanceof HeavyKeys keys
                    && !keys.heaviest(1).isEmpty()) {
                console.say("");
                console.say(
                        "Heaviest keys of the %s input%s",
                        side.name(), keys.isExact() ? "" : " (at least this many rows)");
                keys.heaviest(KEYS_SHOWN)
                        .forEach(key ->
                                console.say("  %,16d  %." + LONGEST_KEY_SHOWN + "s", key.getValue(), key.getKey()));
            }
        }
    }

    private static void chart(Console console, String title, @Nullable Object histogram) {
        if (histogram instanceof Map<?, ?> buckets && !buckets.isEmpty()) {
            SortedMap<Integer, Integer> counts = new TreeMap<>();
            buckets.forEach((bucket, count) -> counts.put((Integer) bucket, (Integer) count));
            console.say("");
            console.say("%s", title);
            SpanChart.draw(counts).forEach(line -> console.say("%s", line));
        }
    }

    private static final class Watch extends ProcessFunction<JsonRecord, Void> {
        private static final long serialVersionUID = 1L;

        private final TextKey key;
        private final String disorderName;
        private final String keysName;
        private final Histogram disorder = new Histogram();
        private final HeavyKeys keys = new HeavyKeys();
        private long greatest = Times.START;

        Watch(SideOptions side) {
            key = side.joinKey();
            disorderName = side.counter(DISORDER);
            keysName = side.counter(KEYS);
        }

        @Override
        public void processElement(JsonRecord row, Context context, Collector<Void> none) {
            Long time = context.timestamp();
            if (time != null && time != Times.START) {
                greatest = Math.max(greatest, time);
                disorder.add(SpanChart.bucket(Times.minus(greatest, time)));
            }
            String text = key.getKey(row);
            if (text != null) {
                keys.add(text);
            }
        }

        /** Not sooner: heartbeats would serialize them while they change. */
        @Override
        public void close() {
            getRuntimeContext().addAccumulator(disorderName, disorder);
            getRuntimeContext().addAccumulator(keysName, keys);
        }
    }
}

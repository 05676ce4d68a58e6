package dev.braid.cli.join;

import dev.braid.cli.run.Spans;
import dev.braid.common.Times;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;

/** A histogram of spans of time, of either sign, in buckets that end at round figures. */
final class SpanChart {
    private static final int BAR_WIDTH = 30;
    private static final long[] ENDS = Stream.of(
                    "0 10ms 100ms 1s 2s 5s 10s 30s 1m 2m 5m 10m 15m 30m 1h 2h 6h 12h 1d 2d 7d 30d 365d".split(" ", -1))
            .mapToLong(span -> Spans.parse(span).toMillis())
            .toArray();

    private SpanChart() {}

    /** Zero for no time at all. Buckets count outwards from there, and each includes its far end. */
    static int bucket(long millis) {
        int found = Arrays.binarySearch(ENDS, Math.abs(Math.max(millis, -Long.MAX_VALUE)));
        return Long.signum(millis) * (found < 0 ? -found - 1 : found);
    }

    /** A line for each bucket that has a count, with the share of all counts up to it. */
    static List<String> draw(SortedMap<Integer, Integer> counts) {
        long total = counts.values().stream().mapToLong(count -> count).sum();
        long most = counts.values().stream().mapToLong(count -> count).max().orElse(1);
        List<String> lines = new ArrayList<>();
        long soFar = 0;
        for (Map.Entry<Integer, Integer> bucket : counts.entrySet()) {
            long count = bucket.getValue();
            soFar += count;
            String bar = "#".repeat((int) ((count * BAR_WIDTH + most - 1) / most));
            lines.add(String.format(
                    Locale.ROOT,
                    "  %16s  %-" + BAR_WIDTH + "s %,11d %6.1f%%",
                    label(bucket.getKey()),
                    bar,
                    count,
                    Math.floor(1000.0 * soFar / total) / 10));
        }
        return lines;
    }

    private static String label(int bucket) {
        if (bucket == 0) {
            return "0";
        }
        int far = Math.abs(bucket);
        String near = far == 1 ? "0" : Times.span(Integer.signum(bucket) * ENDS[far - 1]);
        if (far == ENDS.length) {
            return "beyond " + near;
        }
        return bucket > 0 ? near + " to " + Times.span(ENDS[far]) : Times.span(-ENDS[far]) + " to " + near;
    }
}

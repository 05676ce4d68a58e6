package dev.braid.benchmarks.job;

import java.io.Serializable;
import org.apache.flink.util.MathUtils;

/** A summary of a job's results that does not depend on their order. A retraction cancels the row it retracts. */
public record Checksum(long rows, long sum) implements Serializable {
    public static final Checksum EMPTY = new Checksum(0, 0);

    public Checksum plus(Pair pair, int weight) {
        long hash = mix(mix(pair.leftId) + pair.rightId);
        hash = mix(mix(hash + pair.leftPayload.hashCode()) + pair.rightPayload.hashCode());
        return new Checksum(rows + weight, sum + weight * hash);
    }

    private static long mix(long value) {
        return value * 0x9E37_79B9_7F4A_7C15L + MathUtils.longToIntWithBitMixing(value);
    }

    @Override
    public String toString() {
        return "%,d results, checksum %016x".formatted(rows, sum);
    }
}

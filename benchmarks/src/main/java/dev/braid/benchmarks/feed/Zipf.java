package dev.braid.benchmarks.feed;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Keys from 1 up, where key k comes with a chance in proportion to 1/k. */
final class Zipf {
    private final double[] cumulative;

    Zipf(int keys) {
        cumulative = new double[keys];
        Arrays.setAll(cumulative, i -> 1.0 / (i + 1));
        Arrays.parallelPrefix(cumulative, Double::sum);
    }

    long next(SplittableRandom random) {
        int found = Arrays.binarySearch(cumulative, random.nextDouble(cumulative[cumulative.length - 1]));
        return found < 0 ? -found : found + 1;
    }
}

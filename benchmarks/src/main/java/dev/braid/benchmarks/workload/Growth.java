package dev.braid.benchmarks.workload;

import java.util.List;

/** Two workloads of which the second holds ten times as much, and the most that its CPU for each row should rise. */
public record Growth(String tenfold, String from, String to, double limit) {

    public static final List<Growth> ALL = List.of(
            new Growth("rows for each key", "even-keys", "even-keys-fewer", 1.5),
            new Growth("live state", "orders", "big-state", 2),
            new Growth("both", "hot-keys-tenth", "hot-keys", 2),
            new Growth("both", "hot-keys", "hot-keys-tenfold", 2));
}

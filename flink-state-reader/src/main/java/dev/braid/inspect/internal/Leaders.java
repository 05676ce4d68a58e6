package dev.braid.inspect.internal;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** The first few of many values, in an order. */
final class Leaders<T> {
    private final int limit;
    private final Comparator<T> order;
    private final PriorityQueue<T> kept;

    Leaders(int limit, Comparator<T> order) {
        this.limit = limit;
        this.order = order;
        this.kept = new PriorityQueue<>(order.reversed());
    }

    void offer(T value) {
        if (kept.size() < limit) {
            kept.add(value);
        } else if (limit > 0 && order.compare(value, kept.element()) < 0) {
            kept.remove();
            kept.add(value);
        }
    }

    List<T> inOrder() {
        return kept.stream().sorted(order).toList();
    }
}

package dev.braid.e2e.matrix;

import java.util.Locale;

/** The two streams and the two tables that the joins read. */
enum Input {
    ORDERS,
    PAYMENTS,
    CUSTOMERS,
    ACCOUNTS;

    boolean isTable() {
        return this == CUSTOMERS || this == ACCOUNTS;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

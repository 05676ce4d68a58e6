package dev.braid.connect;

import java.io.Serializable;

/** Takes a row's event time from its contents. If it throws, the row's record is unreadable. */
@FunctionalInterface
public interface RowTime<T> extends Serializable {
    /** Epoch milliseconds. */
    long of(T row) throws Exception;
}

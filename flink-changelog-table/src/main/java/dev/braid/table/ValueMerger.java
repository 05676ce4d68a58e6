package dev.braid.table;

import org.apache.flink.api.common.functions.Function;
import org.jspecify.annotations.Nullable;

/** Completes an update that carries only part of a row. It may be a rich function. */
@FunctionalInterface
public interface ValueMerger<V> extends Function {
    /** Returns the row to store. {@code stored} is null if the table does not hold the key. */
    V merge(@Nullable V stored, V incoming) throws Exception;
}

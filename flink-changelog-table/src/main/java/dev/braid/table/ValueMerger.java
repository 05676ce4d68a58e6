package dev.braid.table;

import org.apache.flink.api.common.functions.Function;
import org.jspecify.annotations.Nullable;

/**
 * Completes an update that carries only part of a row, for {@link TableBuilder#merge}. It may be a rich function.
 *
 * @param <V> the type of the rows
 */
@FunctionalInterface
public interface ValueMerger<V> extends Function {
    /**
     * Makes a key's new row from its stored row and an update.
     *
     * @param stored the key's row, or null if the table does not hold the key
     * @param incoming the update
     * @return the whole new row. Null fails the running job
     * @throws Exception to fail the task, as from any Flink function
     */
    V merge(@Nullable V stored, V incoming) throws Exception;
}

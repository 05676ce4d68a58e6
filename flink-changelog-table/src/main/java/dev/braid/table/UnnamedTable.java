package dev.braid.table;

import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * A table that is described but not yet part of the job. Call {@link #uid} to add it. Only Braid implements this
 * interface.
 *
 * @param <K> the type of the table's primary key
 * @param <V> the type of the table's rows
 */
public interface UnnamedTable<K, V> {
    /**
     * States the type of the table's rows. By default Flink infers it, which it cannot do for a lambda that returns a
     * generic type.
     *
     * @param valueType the type of the rows
     * @return this table, which still needs its uid
     */
    UnnamedTable<K, V> returns(TypeInformation<V> valueType);

    /**
     * Names the table and adds it to the job. Savepoints keep its state under this uid, and under others that start
     * with it.
     *
     * @param id a name that is unique within the job, and stays the same across savepoints
     * @return the table
     * @throws IllegalStateException if the id is blank, or the table has an operator with state and the job is set to
     *     BATCH mode
     * @throws IllegalArgumentException if equal keys of the key's type might not match, as when Kryo serializes it
     * @throws org.apache.flink.api.common.functions.InvalidTypesException if Flink cannot infer the type of the rows,
     *     and {@link #returns} has not stated it
     */
    ChangelogTable<K, V> uid(String id);
}

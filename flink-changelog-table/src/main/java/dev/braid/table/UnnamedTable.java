package dev.braid.table;

import org.apache.flink.api.common.typeinfo.TypeInformation;

/** A table that lacks only its uid. Braid alone implements it. */
public interface UnnamedTable<K, V> {
    /** States the type of the values, where Flink cannot infer it. */
    UnnamedTable<K, V> returns(TypeInformation<V> valueType);

    /** Adds the table to the job. Savepoints keep its state under this uid, and under others that start with it. */
    ChangelogTable<K, V> uid(String id);
}

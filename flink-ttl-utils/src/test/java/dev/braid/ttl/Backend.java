package dev.braid.ttl;

import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;

enum Backend {
    HEAP,
    ROCKSDB,
    ROCKSDB_WITH_HEAP_TIMERS;

    StateBackend create() {
        if (this == HEAP) {
            return new HashMapStateBackend();
        }
        var rocksDb = new EmbeddedRocksDBStateBackend();
        if (this == ROCKSDB_WITH_HEAP_TIMERS) {
            rocksDb.setPriorityQueueStateType(EmbeddedRocksDBStateBackend.PriorityQueueStateType.HEAP);
        }
        return rocksDb;
    }
}

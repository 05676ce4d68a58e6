package dev.braid.ttl;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendLoader;

enum Backend {
    HEAP,
    ROCKSDB,
    ROCKSDB_WITH_HEAP_TIMERS;

    /** By name, since RocksDB's classes are in another package in Flink 1.20. */
    StateBackend create() throws Exception {
        Configuration settings = Configuration.fromMap(Map.of(
                "state.backend.type",
                this == HEAP ? "hashmap" : "rocksdb",
                "state.backend.rocksdb.timer-service.factory",
                this == ROCKSDB_WITH_HEAP_TIMERS ? "HEAP" : "ROCKSDB"));
        return StateBackendLoader.loadStateBackendFromConfig(
                settings, getClass().getClassLoader(), null);
    }
}

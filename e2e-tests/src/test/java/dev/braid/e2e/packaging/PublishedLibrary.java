package dev.braid.e2e.packaging;

/** Each library that a job can depend on, with one type of its API. */
enum PublishedLibrary {
    ENGINE("flink-state-engine", "dev/braid/common/JobStoppedException"),
    TTL("flink-ttl-utils", "dev/braid/ttl/Retention"),
    TABLES("flink-changelog-table", "dev/braid/table/ChangelogTable"),
    JOINS("flink-join-operators", "dev/braid/join/IntervalJoin"),
    FLINK_SQL("flink-sql-joins", "dev/braid/flinksql/BraidJoins"),
    STATE_READER("flink-state-reader", "dev/braid/inspect/StateReader"),
    CONNECTORS("flink-changelog-connectors", "dev/braid/connect/kafka/KafkaInput"),
    SCHEMA_REGISTRY("flink-schema-registry", "dev/braid/connect/registry/RegistryFormat"),
    FLINK_CDC("flink-cdc-tables", "dev/braid/connect/cdc/PostgresCdc"),
    ZSETS("flink-zsets", "dev/braid/view/ZStream"),
    VIEW_SERVER("flink-view-server", "dev/braid/view/server/ViewServer"),
    VIEWS("flink-materialized-views", "dev/braid/view/sql/SqlScript");

    final String module;
    final String type;

    PublishedLibrary(String module, String type) {
        this.module = module;
        this.type = type;
    }
}

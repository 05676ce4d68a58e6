package dev.braid.connect.kafka;

/** The kinds of schema that a schema registry holds, under the registry's own names for them. */
public enum SchemaType {
    /** Apache Avro, in its binary encoding. */
    AVRO,
    /** Protocol Buffers, in their binary encoding. */
    PROTOBUF,
    /** JSON Schema, which ksqlDB calls {@code JSON_SR}. */
    JSON
}

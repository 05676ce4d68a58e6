/**
 * What Braid adds around flink-connector-kafka's source and sink: loading, quiet partitions, dead letters and early
 * checks. Not part of the API.
 */
@NullMarked
package dev.braid.connect.kafka.internal;

import org.jspecify.annotations.NullMarked;

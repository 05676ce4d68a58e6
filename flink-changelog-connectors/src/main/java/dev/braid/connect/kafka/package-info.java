/** Streams and tables in and out of Kafka topics, through flink-connector-kafka. */
@NullMarked
package dev.braid.connect.kafka;

import org.jspecify.annotations.NullMarked;

/**
 * Streams and tables in and out of Kafka topics, through flink-connector-kafka. Start with a
 * {@link dev.braid.connect.kafka.KafkaCluster}, and give it to a {@link dev.braid.connect.kafka.KafkaInput} to read or
 * to a {@link dev.braid.connect.kafka.KafkaOutput} to write. {@link dev.braid.connect.kafka.JsonFormat} turns records
 * into your classes and back.
 */
@PublicApi
@NullMarked
package dev.braid.connect.kafka;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

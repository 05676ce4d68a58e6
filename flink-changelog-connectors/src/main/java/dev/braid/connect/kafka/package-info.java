/** Streams and tables in and out of Kafka topics, through flink-connector-kafka. */
@PublicApi
@NullMarked
package dev.braid.connect.kafka;

import dev.braid.ttl.PublicApi;
import org.jspecify.annotations.NullMarked;

/** Streams and tables in and out of Kafka topics, through flink-connector-kafka. */
@PublicApi
@NullMarked
package dev.braid.connect.kafka;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

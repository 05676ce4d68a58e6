/** The {@code orders} workload from a real broker, on Braid and on Kafka Streams. */
@NullMarked
package dev.braid.benchmarks.kafka;

import org.jspecify.annotations.NullMarked;

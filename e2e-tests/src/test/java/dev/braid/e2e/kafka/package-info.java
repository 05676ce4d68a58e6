/** Kafka inputs and outputs on a real broker. */
@NullMarked
package dev.braid.e2e.kafka;

import org.jspecify.annotations.NullMarked;

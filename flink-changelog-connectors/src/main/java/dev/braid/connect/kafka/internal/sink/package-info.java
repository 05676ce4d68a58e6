/** The exactly-once sink under every output to Kafka, and the limit on the size of its records. */
@NullMarked
package dev.braid.connect.kafka.internal.sink;

import org.jspecify.annotations.NullMarked;

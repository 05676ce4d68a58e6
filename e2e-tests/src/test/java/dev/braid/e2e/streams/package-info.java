/** The same scripted inputs through Braid and through Kafka Streams. */
@NullMarked
package dev.braid.e2e.streams;

import org.jspecify.annotations.NullMarked;

/** {@code braid broker}: a real Kafka broker on loopback, with the templates' sample topics. */
@NullMarked
package dev.braid.broker;

import org.jspecify.annotations.NullMarked;

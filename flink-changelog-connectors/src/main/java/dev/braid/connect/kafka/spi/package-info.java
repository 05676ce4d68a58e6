/** Questions to brokers, and the exactly-once sink, for Braid's other modules. */
@ModuleApi
@NullMarked
package dev.braid.connect.kafka.spi;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

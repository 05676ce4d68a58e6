/** Retention at work inside an operator, for Braid's other modules. */
@ModuleApi
@NullMarked
package dev.braid.ttl.spi;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

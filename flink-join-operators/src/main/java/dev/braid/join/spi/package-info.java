/** The keys, the joiner and the interval logic of a join, for the joins in Braid's other modules. */
@ModuleApi
@NullMarked
package dev.braid.join.spi;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

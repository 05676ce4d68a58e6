/** Parts of the joins, for the operators in Braid's other modules. */
@ModuleApi
@NullMarked
package dev.braid.join.spi;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

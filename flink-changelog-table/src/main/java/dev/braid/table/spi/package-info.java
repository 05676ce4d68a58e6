/** How Braid's other modules read tables, hold them in their operators, and make new ones. */
@ModuleApi
@NullMarked
package dev.braid.table.spi;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

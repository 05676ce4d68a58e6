/** JSON, names and times as every input reads them, for Braid's other modules. */
@ModuleApi
@NullMarked
package dev.braid.connect.spi;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

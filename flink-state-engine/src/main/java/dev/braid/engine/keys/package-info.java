/** The one key type by which all of Braid's operators are partitioned and store their state. */
@ModuleApi
@NullMarked
package dev.braid.engine.keys;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

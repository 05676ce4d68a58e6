/** The upper half of the state engine: rows by key and time, timers, and the indexes that expire them. */
@ModuleApi
@NullMarked
package dev.braid.engine.index;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

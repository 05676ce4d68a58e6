/**
 * The one Flink operator that runs all of Braid's logic: it keeps closed time, holds the watermark back, limits the
 * work between two rows and flushes before barriers.
 */
@ModuleApi
@NullMarked
package dev.braid.engine.operator;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

/** The planner that puts Braid's joins in, for the jar that installs it in Flink's SQL client and gateway. */
@ModuleApi
@NullMarked
package dev.braid.flinksql.spi;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

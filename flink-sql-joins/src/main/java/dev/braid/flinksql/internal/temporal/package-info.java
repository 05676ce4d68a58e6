/** Flink SQL's event-time temporal join. */
@NullMarked
package dev.braid.flinksql.internal.temporal;

import org.jspecify.annotations.NullMarked;

/** Flink SQL's interval join, on the function of Braid's own. */
@NullMarked
package dev.braid.flinksql.internal.interval;

import org.jspecify.annotations.NullMarked;

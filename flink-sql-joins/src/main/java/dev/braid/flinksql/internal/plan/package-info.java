/** Finds the joins that Flink has planned, reads their operators, and decides which to replace. */
@NullMarked
package dev.braid.flinksql.internal.plan;

import org.jspecify.annotations.NullMarked;

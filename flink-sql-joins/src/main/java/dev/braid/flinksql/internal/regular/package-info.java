/** Flink SQL's regular join of two changelogs. */
@NullMarked
package dev.braid.flinksql.internal.regular;

import org.jspecify.annotations.NullMarked;

/** Real jobs of Flink SQL through savepoints: Braid's own, those of Flink's operators, and stored ones. */
@NullMarked
package dev.braid.flinksql.state;

import org.jspecify.annotations.NullMarked;

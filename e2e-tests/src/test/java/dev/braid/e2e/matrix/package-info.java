/**
 * Every join, through Java, SQL and the command, from JSON and from Debezium, on endless topics with default settings.
 * {@link dev.braid.e2e.matrix.Scenario} says what happens to each.
 */
@NullMarked
package dev.braid.e2e.matrix;

import org.jspecify.annotations.NullMarked;

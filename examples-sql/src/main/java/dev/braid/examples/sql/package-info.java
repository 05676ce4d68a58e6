/** The template that runs Flink SQL on Braid's joins. */
@NullMarked
package dev.braid.examples.sql;

import org.jspecify.annotations.NullMarked;

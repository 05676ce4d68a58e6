/**
 * Temporal and lookup joins that search for a row by a column or by a range. A router sends each change to the subtask
 * of its column, where one index holds the rows in the order of their bounds.
 */
@NullMarked
package dev.braid.join.internal.search;

import org.jspecify.annotations.NullMarked;

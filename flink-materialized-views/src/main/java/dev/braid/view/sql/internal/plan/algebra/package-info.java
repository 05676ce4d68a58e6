/**
 * What Braid adds to Calcite's relational algebra, and the questions that every stage of planning asks of a plan or
 * a condition.
 */
@NullMarked
package dev.braid.view.sql.internal.plan.algebra;

import org.jspecify.annotations.NullMarked;

/**
 * The stages that rewrite a query's relational algebra. {@link Expansion} writes streaming SQL's clauses out as
 * operators, and {@link Optimizer} moves filters, drops columns and gives joins their keys.
 */
@NullMarked
package dev.braid.view.sql.internal.plan.optimize;

import org.jspecify.annotations.NullMarked;

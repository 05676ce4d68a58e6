/**
 * The first stage of planning a query: parses its text, puts ksqlDB's clauses back, checks its names and types, and
 * converts it to Calcite's relational algebra. Start at {@link FrontEnd}.
 */
@NullMarked
package dev.braid.view.sql.internal.plan.validate;

import org.jspecify.annotations.NullMarked;

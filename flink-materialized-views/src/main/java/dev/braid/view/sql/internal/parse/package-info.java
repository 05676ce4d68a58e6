/** Splits a script into statements, and takes ksqlDB's own clauses out of the queries that Calcite parses. */
@NullMarked
package dev.braid.view.sql.internal.parse;

import org.jspecify.annotations.NullMarked;

/**
 * Plans a script, statement by statement, before any job starts. {@link Script} is the result, and {@link Planner}
 * takes one query through the stages, each in a package below this one: {@code validate}, {@code subquery}, {@code
 * optimize} and {@code translate}. They share {@code algebra}, and produce the {@code model}. None of them uses this
 * package.
 */
@NullMarked
package dev.braid.view.sql.internal.plan;

import org.jspecify.annotations.NullMarked;

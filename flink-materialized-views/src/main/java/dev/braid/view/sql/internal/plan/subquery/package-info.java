/**
 * The stage of planning that replaces subqueries with joins. Start at {@link Unnester}.
 */
@NullMarked
package dev.braid.view.sql.internal.plan.subquery;

import org.jspecify.annotations.NullMarked;

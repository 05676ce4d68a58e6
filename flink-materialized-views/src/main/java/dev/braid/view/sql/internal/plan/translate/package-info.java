/**
 * The last stage of planning: turns Calcite's relational algebra into Braid's nodes, and decides which of them run on
 * event time and which in steps. Start at {@link Translator}.
 */
@NullMarked
package dev.braid.view.sql.internal.plan.translate;

import org.jspecify.annotations.NullMarked;

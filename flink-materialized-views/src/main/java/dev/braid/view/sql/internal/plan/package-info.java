/** Turns statements into plans of Braid's operators, with Calcite. Nothing here runs on a TaskManager. */
@NullMarked
package dev.braid.view.sql.internal.plan;

import org.jspecify.annotations.NullMarked;

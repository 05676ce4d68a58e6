/** Adds a plan's operators to a job. */
@NullMarked
package dev.braid.view.sql.internal.run;

import org.jspecify.annotations.NullMarked;

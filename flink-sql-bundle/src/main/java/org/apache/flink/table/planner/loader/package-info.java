/** The one class of Flink's that the jar for {@code lib/} shadows. */
@NullMarked
package org.apache.flink.table.planner.loader;

import org.jspecify.annotations.NullMarked;

/**
 * Cuts a job's inputs into the steps in which its views change. Start with {@link dev.braid.view.step.StepClock}.
 *
 * <p>To make steps of a database's transactions, give that clock to {@code DebeziumSteps}, which is in this package of
 * flink-materialized-views.
 */
@PublicApi
@NullMarked
package dev.braid.view.step;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

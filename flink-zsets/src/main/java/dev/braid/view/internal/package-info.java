/**
 * The operators behind the typed views. Not for users.
 *
 * <p>{@link dev.braid.view.internal.ClockOperator} numbers the steps. Every other operator with state is a {@link
 * dev.braid.view.internal.StepLogic}, which holds changes until their step closes and then works them off, and {@link
 * dev.braid.view.internal.PartitionedChanges} adds it to a job.
 *
 * <p>A <i>reader</i> is an operator, a served copy or a topic that takes another operator's output. One that is new at
 * a restore has missed the earlier steps. In Java, {@link dev.braid.view.internal.ReaderWatch} refuses it. In a SQL
 * script it is <i>filled</i>: the operators before it send it their whole result once. {@link
 * dev.braid.view.internal.FillStamps} is the place to start reading about that.
 */
@NullMarked
package dev.braid.view.internal;

import org.jspecify.annotations.NullMarked;

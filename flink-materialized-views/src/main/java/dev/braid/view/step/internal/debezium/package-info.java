/**
 * Makes steps of Debezium's transactions. Not API. {@link dev.braid.view.step.internal.debezium.Stepper} wires these
 * operators:
 *
 * <pre>
 * source - Split -+- markers --- Sequencer - step clock - SnapshotWatch -+
 *                 |                                                      +- TransactionBuffer - each table's changes
 *                 +- rows ------ LooseRows ------------------------------+
 * </pre>
 *
 * <p>A <i>marker</i> is a record of Debezium's transaction topic. The sequencer turns each END marker into a
 * <i>ticket</i>, the clock gives the ticket a step, and the buffer holds a transaction's rows until its ticket has
 * come.
 *
 * <p>A <i>loose row</i> belongs to no transaction, as those of an incremental snapshot do, so no marker counts it. It
 * gets a <i>stamp</i> from the wall clock, by which a later ticket finds it.
 *
 * <p>Where rows are not counted, the sequencer waits at a <i>barrier</i> until the source has read all that Debezium
 * had sent. A <i>tick</i> is a watermark that follows the wall clock and travels with the rows. It tells a buffer that
 * the rows which were read before that barrier have all reached it.
 */
@NullMarked
package dev.braid.view.step.internal.debezium;

import org.jspecify.annotations.NullMarked;

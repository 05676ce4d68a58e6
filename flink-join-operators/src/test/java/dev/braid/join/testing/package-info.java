/**
 * Test drivers that run ordinary DataStream code on the calling thread, one input at a time, with no cluster. Start
 * with {@link dev.braid.join.testing.JoinDriver} for one join of two streams, and with
 * {@link dev.braid.join.testing.PipelineDriver} for a join to a table or any other graph of operators.
 *
 * <p>This package is the whole of the module's test-jar, and needs only flink-test-utils.
 */
package dev.braid.join.testing;

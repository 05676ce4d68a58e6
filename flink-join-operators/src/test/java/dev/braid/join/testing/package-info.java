/**
 * Runs ordinary DataStream code on the calling thread, one input at a time, with no cluster. {@link
 * dev.braid.join.testing.JoinDriver} drives one join of two streams, and {@link dev.braid.join.testing.PipelineDriver}
 * any graph of operators. This package is the whole of the module's test-jar, and needs only flink-test-utils.
 */
package dev.braid.join.testing;

/** The workloads: for each, its input, its targets and the same join on each engine. */
@NullMarked
package dev.braid.benchmarks.workload;

import org.jspecify.annotations.NullMarked;

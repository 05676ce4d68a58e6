/** Seeded, endless inputs for the workloads. */
@NullMarked
package dev.braid.benchmarks.feed;

import org.jspecify.annotations.NullMarked;

/** One engine's job on an embedded cluster, with the source and sink that measure it. */
@NullMarked
package dev.braid.benchmarks.job;

import org.jspecify.annotations.NullMarked;

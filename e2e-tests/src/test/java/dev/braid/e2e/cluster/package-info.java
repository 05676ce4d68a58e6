/** The examples jar on a Flink cluster of separate processes. */
@NullMarked
package dev.braid.e2e.cluster;

import org.jspecify.annotations.NullMarked;

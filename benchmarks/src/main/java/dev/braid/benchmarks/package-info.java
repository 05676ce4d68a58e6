/** The benchmark command: it runs each case in a JVM of its own and prints the comparison. */
@NullMarked
package dev.braid.benchmarks;

import org.jspecify.annotations.NullMarked;

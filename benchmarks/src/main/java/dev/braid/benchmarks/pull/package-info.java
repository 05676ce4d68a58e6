/** The view server's reads by key: how many a second, and how long the slowest take. */
@NullMarked
package dev.braid.benchmarks.pull;

import org.jspecify.annotations.NullMarked;

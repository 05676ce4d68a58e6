/** The soak's jobs: every kind of state that expires, fed keys that never come back. */
@NullMarked
package dev.braid.benchmarks.soak;

import org.jspecify.annotations.NullMarked;

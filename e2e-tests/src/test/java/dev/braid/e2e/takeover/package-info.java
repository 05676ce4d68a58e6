/** Stock jobs that are stopped and resumed on Braid. */
@NullMarked
package dev.braid.e2e.takeover;

import org.jspecify.annotations.NullMarked;

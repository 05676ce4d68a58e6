/** The limits of docs/limits.md, each tried in a process with a small heap. */
@NullMarked
package dev.braid.e2e.limits;

import org.jspecify.annotations.NullMarked;

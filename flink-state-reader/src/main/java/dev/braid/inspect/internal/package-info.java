/** Flink's three forms of keyed state on disk, and what the entries of the engine's pages mean. */
@NullMarked
package dev.braid.inspect.internal;

import org.jspecify.annotations.NullMarked;

/** Every operator, through every kind of checkpoint, savepoint, backend and failure, and from stored savepoints. */
@NullMarked
package dev.braid.e2e.recovery;

import org.jspecify.annotations.NullMarked;

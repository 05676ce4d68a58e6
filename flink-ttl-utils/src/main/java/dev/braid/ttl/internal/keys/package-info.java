/** A class name that savepoints of format 1 hold. */
@NullMarked
package dev.braid.ttl.internal.keys;

import org.jspecify.annotations.NullMarked;

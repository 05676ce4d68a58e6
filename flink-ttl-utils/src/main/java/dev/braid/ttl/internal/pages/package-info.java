/** Class names that savepoints of format 1 hold. */
@NullMarked
package dev.braid.ttl.internal.pages;

import org.jspecify.annotations.NullMarked;

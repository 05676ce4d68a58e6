/** The upper half of the state engine: rows by key and time, and the indexes that expire them. */
@NullMarked
package dev.braid.ttl.internal.rows;

import org.jspecify.annotations.NullMarked;

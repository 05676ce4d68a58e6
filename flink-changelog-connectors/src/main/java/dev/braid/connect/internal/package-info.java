/** Not public API. Reading JSON, times and Java records from text, whatever the source. */
@NullMarked
package dev.braid.connect.internal;

import org.jspecify.annotations.NullMarked;

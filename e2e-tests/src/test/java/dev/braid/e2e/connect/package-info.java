/** Runs the opening examples of the pages on files, Debezium and types. */
@NullMarked
package dev.braid.e2e.connect;

import org.jspecify.annotations.NullMarked;

/** Delimited and JSON files as streams in event time, and streams as files written exactly once. */
@NullMarked
package dev.braid.connect.file;

import org.jspecify.annotations.NullMarked;

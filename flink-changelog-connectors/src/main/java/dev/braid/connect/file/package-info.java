/** Delimited and JSON files as streams in event time, and streams as files written exactly once. */
@PublicApi
@NullMarked
package dev.braid.connect.file;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

/**
 * Delimited and JSON files as streams in event time, and streams as files written exactly once. To read, describe each
 * file with a {@link dev.braid.connect.file.FileInput} and give them all to
 * {@link dev.braid.connect.file.FileRows#read}. To write, use {@link dev.braid.connect.file.FileOutput}.
 */
@PublicApi
@NullMarked
package dev.braid.connect.file;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

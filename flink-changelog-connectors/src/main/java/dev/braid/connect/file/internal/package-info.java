/** Not public API. Surveys files before the job starts, then reads them merged by event time. */
@NullMarked
package dev.braid.connect.file.internal;

import org.jspecify.annotations.NullMarked;

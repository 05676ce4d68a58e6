/** The job's side: rows made into changelog entries, and the operator that feeds an embedded server. */
@NullMarked
package dev.braid.view.server.internal.feed;

import org.jspecify.annotations.NullMarked;

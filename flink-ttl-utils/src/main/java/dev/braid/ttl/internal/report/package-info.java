/** How a job tells its user that it has stopped, set a row aside, or is waiting. */
@NullMarked
package dev.braid.ttl.internal.report;

import org.jspecify.annotations.NullMarked;

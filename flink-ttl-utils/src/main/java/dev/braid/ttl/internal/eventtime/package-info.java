/** Event-time TTL for users' own functions: the operators that host it, and the three kinds of state. */
@NullMarked
package dev.braid.ttl.internal.eventtime;

import org.jspecify.annotations.NullMarked;

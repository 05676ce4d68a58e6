/** Runs a KeyedCoProcessFunction on Braid's operator, and gives a KeyedJoinFunction its buffers, versions and time. */
@NullMarked
package dev.braid.join.internal.host;

import org.jspecify.annotations.NullMarked;

/** Late rows, unions and closed time, on live topics and a running Flink. */
@NullMarked
package dev.braid.e2e.time;

import org.jspecify.annotations.NullMarked;

/** The logic of each join, as it runs in a subtask. Nothing here is API. */
@NullMarked
package dev.braid.join.internal;

import org.jspecify.annotations.NullMarked;

/** What the replaced operators share: keys, the residual condition, the joined row and the takeover of state. */
@NullMarked
package dev.braid.flinksql.internal.common;

import org.jspecify.annotations.NullMarked;

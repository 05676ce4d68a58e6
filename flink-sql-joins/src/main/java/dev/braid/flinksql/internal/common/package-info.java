/** What the three kinds of join share: keys, the residual condition and the joined row. */
@NullMarked
package dev.braid.flinksql.internal.common;

import org.jspecify.annotations.NullMarked;

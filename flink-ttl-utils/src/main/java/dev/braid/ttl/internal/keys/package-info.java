/** The one key type by which all of Braid's operators are partitioned and store their state. */
@NullMarked
package dev.braid.ttl.internal.keys;

import org.jspecify.annotations.NullMarked;

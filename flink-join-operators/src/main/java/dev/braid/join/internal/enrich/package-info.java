/** The operators that enrich a stream of facts from a table: the temporal join and the lookup join. */
@NullMarked
package dev.braid.join.internal.enrich;

import org.jspecify.annotations.NullMarked;

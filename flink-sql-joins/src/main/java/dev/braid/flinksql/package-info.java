/** Braid's joins under unchanged Flink SQL. Start at {@link dev.braid.flinksql.BraidJoins}. */
@PublicApi
@NullMarked
package dev.braid.flinksql;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

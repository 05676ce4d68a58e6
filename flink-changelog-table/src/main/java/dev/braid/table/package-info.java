/**
 * Tables that follow a stream of upserts and deletes, with filters and aggregates that stay right as rows change. Start
 * at {@link dev.braid.table.ChangelogTable}.
 */
@PublicApi
@NullMarked
package dev.braid.table;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

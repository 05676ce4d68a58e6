/** Tables: streams of upserts and deletes, and what they fold to. Start at {@link dev.braid.table.ChangelogTable}. */
@PublicApi
@NullMarked
package dev.braid.table;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

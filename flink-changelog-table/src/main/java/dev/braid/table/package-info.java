/** Tables: streams of upserts and deletes, and what they fold to. Start at {@link dev.braid.table.ChangelogTable}. */
@NullMarked
package dev.braid.table;

import org.jspecify.annotations.NullMarked;

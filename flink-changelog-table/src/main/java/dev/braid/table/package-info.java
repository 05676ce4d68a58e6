/** Tables: streams of upserts and deletes, and what they fold to. */
@NullMarked
package dev.braid.table;

import org.jspecify.annotations.NullMarked;

/** Flink SQL's ChangelogNormalize, which gives the upserts before a join their old rows. */
@NullMarked
package dev.braid.flinksql.internal.normalize;

import org.jspecify.annotations.NullMarked;

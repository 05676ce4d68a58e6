/**
 * What a planned script is made of: its relations with their {@code WITH} clauses, and for each query a tree of
 * nodes. The operators of a job are built from these. An operator's uid digests the text of its {@link Op}, so that
 * text is stored format.
 */
@NullMarked
package dev.braid.view.sql.internal.plan.model;

import org.jspecify.annotations.NullMarked;

/**
 * The lower half of the state engine: sorted trees of rows in pages, each page one value in Flink's keyed state, behind
 * a write-back cache.
 */
@NullMarked
package dev.braid.ttl.internal.pages;

import org.jspecify.annotations.NullMarked;

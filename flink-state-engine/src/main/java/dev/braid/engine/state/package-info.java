/**
 * The lower half of the state engine: sorted trees of rows in pages, each page one value in Flink's keyed state, behind
 * a write-back cache.
 */
@ModuleApi
@NullMarked
package dev.braid.engine.state;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

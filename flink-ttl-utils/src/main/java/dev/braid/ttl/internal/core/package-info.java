/**
 * The one Flink operator that runs all of Braid's logic: it keeps closed time, holds the watermark back, works in
 * chunks and flushes before barriers.
 */
@NullMarked
package dev.braid.ttl.internal.core;

import org.jspecify.annotations.NullMarked;

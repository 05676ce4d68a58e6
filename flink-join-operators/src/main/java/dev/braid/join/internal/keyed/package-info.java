/** Flink's five kinds of keyed state, kept in Braid's pages. Each behaves as it does on RocksDB. */
@NullMarked
package dev.braid.join.internal.keyed;

import org.jspecify.annotations.NullMarked;

/** Time and expiry for any Flink job: retention, state with a TTL, and RocksDB and checkpoint settings. */
@NullMarked
package dev.braid.ttl;

import org.jspecify.annotations.NullMarked;

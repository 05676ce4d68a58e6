/** Time and expiry for any Flink job: retention, state with a TTL, and RocksDB and checkpoint settings. */
@PublicApi
@NullMarked
package dev.braid.ttl;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

/**
 * Time and expiry for any Flink job. For keyed state with a time to live, start at {@link dev.braid.ttl.EventTimeTtl}
 * or, for processing time, at {@link dev.braid.ttl.TtlDescriptors}. A {@link dev.braid.ttl.Retention} says how long
 * rows live there, and in Braid's joins and tables. {@link dev.braid.ttl.RocksDbSetup} and
 * {@link dev.braid.ttl.StateSize} prepare a job for large state, and {@link dev.braid.ttl.Watermarks} protects its
 * event time.
 */
@PublicApi
@NullMarked
package dev.braid.ttl;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

/**
 * Joins of streams and of tables, for the DataStream API. Each join starts at a static method of its class, and its
 * last call chooses the type of join. Start with the class that fits your inputs:
 *
 * <ul>
 *   <li>Two streams: {@link dev.braid.join.IntervalJoin}, {@link dev.braid.join.WindowJoin} or
 *       {@link dev.braid.join.UnboundedJoin}.
 *   <li>A stream and a table: {@link dev.braid.join.TemporalJoin} or {@link dev.braid.join.LookupJoin}, and
 *       {@link dev.braid.join.MultiEnrichment} for several tables.
 *   <li>Tables alone: {@link dev.braid.join.TableJoin} or {@link dev.braid.join.MultiJoin}.
 *   <li>A rule of your own: extend {@link dev.braid.join.KeyedJoinFunction}, and run it with
 *       {@link dev.braid.join.CoProcessJoin}.
 * </ul>
 *
 * <p>Two terms recur. A time is <em>closed</em> once the inputs' watermarks, less any grace, have passed it, so that no
 * more rows of that time are expected. A row that arrives when its time has closed is <em>late</em>.
 */
@PublicApi
@NullMarked
package dev.braid.join;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

/**
 * Braid's joins of two keyed inputs. Each is a KeyedJoinFunction on public API alone, so it can be copied and changed.
 */
@NullMarked
package dev.braid.join.internal.functions;

import org.jspecify.annotations.NullMarked;

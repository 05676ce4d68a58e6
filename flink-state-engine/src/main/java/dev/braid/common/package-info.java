/**
 * What all of Braid's modules share. The one type that most jobs meet is {@link dev.braid.common.JobStoppedException},
 * with which a job stops instead of losing a row. {@link dev.braid.common.Times} helps a join of your own to compute
 * with timestamps, and {@link dev.braid.common.RowTypes} keeps a row's dates and collections away from Kryo.
 */
@PublicApi
@NullMarked
package dev.braid.common;

import org.jspecify.annotations.NullMarked;

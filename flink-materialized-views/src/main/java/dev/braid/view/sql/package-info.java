/**
 * Runs SQL scripts in a Flink job: ksqlDB's statements declare topics and files, and standard queries compute views and
 * streams from them.
 *
 * <p>Start with {@link SqlScript#parse(String)}, which checks and plans a script. {@link SqlScript#in} gives a {@link
 * SqlJob}, which adds its results to your job as streams of {@link SqlRow}, or writes them to Kafka. This is not Flink
 * SQL, whose joins are in {@code dev.braid.flinksql}.
 */
@PublicApi
@NullMarked
package dev.braid.view.sql;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

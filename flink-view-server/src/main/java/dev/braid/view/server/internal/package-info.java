/**
 * What the parts of the view server share. Nothing here or below is API.
 *
 * <p>In the job, {@code feed} turns a view's changes into a changelog of whole steps. That reaches a server directly,
 * or through Kafka in {@code topic}. In the server, {@code store} applies it to RocksDB, {@code http} takes requests,
 * and {@code query} parses them and picks the keys to read. {@code schema} describes the columns to all of these.
 */
@NullMarked
package dev.braid.view.server.internal;

import org.jspecify.annotations.NullMarked;

/**
 * Answers SQL queries over HTTP on a job's views, tables and streams.
 *
 * <p>Start with {@link dev.braid.view.server.Served}, which names what to serve. Give that to a {@link
 * dev.braid.view.server.ViewServer} in the job's own process, or write it to a {@link dev.braid.view.server.ViewTopic}
 * that servers elsewhere follow.
 */
@PublicApi
@NullMarked
package dev.braid.view.server;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

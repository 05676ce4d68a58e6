package dev.braid.join.testing;

/**
 * An output of a {@link PipelineDriver}'s job, which the test reads in place of a sink. It is known by its name, and
 * keeps its unread rows across restores.
 *
 * @param name a name that no other outlet of the job has
 * @param <T> the rows
 */
public record Outlet<T>(String name) {}

package dev.braid.join.testing;

/** An output that the test reads. It is known by its name, and keeps its unread rows across restores. */
public record Outlet<T>(String name) {}

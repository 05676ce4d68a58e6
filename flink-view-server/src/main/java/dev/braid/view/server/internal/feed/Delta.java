package dev.braid.view.server.internal.feed;

/**
 * A change on its way to the one subtask that makes a changelog of it.
 *
 * @param key as in an {@link dev.braid.view.server.internal.schema.Entry}
 * @param weight for a view, the copies added or taken away; for a table, 1 to set the key's row and 0 to delete it
 */
public record Delta(String key, String row, long weight) {}

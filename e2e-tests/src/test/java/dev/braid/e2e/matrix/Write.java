package dev.braid.e2e.matrix;

/** A row that was put in, or the delete of its key. A key's writes to a table have rising times. */
record Write(Input input, Item item, long time, boolean deletes) {}

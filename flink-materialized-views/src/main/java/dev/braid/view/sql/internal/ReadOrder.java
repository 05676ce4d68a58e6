package dev.braid.view.sql.internal;

/**
 * When an event was read, beside the others of its source. A join shuffles events by its own key, so an aggregate that
 * follows their order needs this. It is then the last value of a stream's rows, and is no column.
 */
public record ReadOrder(long place) {}

package dev.braid.inspect;

/**
 * What one side holds under one key. The figures are exact.
 *
 * @param key the key as text, which {@link StoredOperator#rowsOf} accepts. If its class is missing, it is {@code 0x}
 *     and its stored bytes in hexadecimal
 * @param rows how many rows it has
 * @param bytes their serialized size, before compression
 */
public record KeySummary(String key, long rows, long bytes) {}

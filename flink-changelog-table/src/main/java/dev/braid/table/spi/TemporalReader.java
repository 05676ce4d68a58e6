package dev.braid.table.spi;

import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * What the operators behind a derived table need to know of a temporal join that reads it.
 *
 * @param grace how far behind its watermark a source table's change is still on time
 * @param factLag how much further than that a fact may be behind its own
 */
public record TemporalReader(DataStream<?> facts, long grace, long factLag) {}

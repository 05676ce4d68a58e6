package dev.braid.view.server.internal.topic;

/** A record on its way to the Kafka sink, with its one header. An empty value makes it a tombstone. */
public record Outgoing(int partition, String key, String value, String headerName, String headerValue) {}

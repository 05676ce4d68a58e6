package dev.braid.join.testing;

import org.apache.flink.api.common.typeinfo.TypeInformation;

/** An input that the test feeds. It is known by its name, so an upgraded job may give it another type. */
public record Inlet<T>(String name, TypeInformation<T> type) {}

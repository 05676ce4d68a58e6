package dev.braid.join.testing;

import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * An input of a {@link PipelineDriver}'s job, which the test feeds in place of a source. It is known by its name, so an
 * upgraded job may give it another type.
 *
 * @param name a name that no other inlet of the job has
 * @param type the type of its rows
 * @param <T> the rows
 */
public record Inlet<T>(String name, TypeInformation<T> type) {}

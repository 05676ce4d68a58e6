/**
 * Avro, Protobuf and JSON Schema in the wire format of Confluent's Schema Registry. Start at
 * {@link dev.braid.connect.registry.RegistryFormat}, which is a format for Kafka's inputs and outputs.
 */
@PublicApi
@NullMarked
package dev.braid.connect.registry;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

/**
 * Tables from Debezium's change events, read from Kafka or from a file of its records. Start at
 * {@link dev.braid.connect.debezium.DebeziumTable}.
 */
@PublicApi
@NullMarked
package dev.braid.connect.debezium;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

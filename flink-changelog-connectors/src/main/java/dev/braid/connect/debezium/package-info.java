/** Tables from Debezium's JSON change events, read from Kafka or from a dump. */
@PublicApi
@NullMarked
package dev.braid.connect.debezium;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

/** Tables from Debezium's JSON change events, read from Kafka or from a dump. */
@NullMarked
package dev.braid.connect.debezium;

import org.jspecify.annotations.NullMarked;

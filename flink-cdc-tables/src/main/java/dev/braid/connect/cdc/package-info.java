/**
 * Tables that Flink CDC reads straight from a database, with no Kafka between. Start at
 * {@link dev.braid.connect.cdc.PostgresCdc}, or at {@link dev.braid.connect.cdc.MySqlCdc} for MySQL and MariaDB.
 */
@PublicApi
@NullMarked
package dev.braid.connect.cdc;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

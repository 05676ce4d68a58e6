/**
 * What Braid's connectors share. To read or write something, start at {@link dev.braid.connect.kafka.KafkaInput},
 * {@link dev.braid.connect.debezium.DebeziumTable} or {@link dev.braid.connect.file.FileInput}. Here are
 * {@link dev.braid.connect.JsonRecord}, a row whose fields are known only at run time, and
 * {@link dev.braid.connect.InputException}, which says why an input cannot be read.
 */
@PublicApi
@NullMarked
package dev.braid.connect;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

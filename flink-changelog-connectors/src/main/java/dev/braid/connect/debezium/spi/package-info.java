/** Debezium's records as change events, for the module that reads them in whole transactions. */
@ModuleApi
@NullMarked
package dev.braid.connect.debezium.spi;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

/** Pull and push queries over views, tables and streams: the server, and the Kafka topic that feeds it from afar. */
@PublicApi
@NullMarked
package dev.braid.view.server;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

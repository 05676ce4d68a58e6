/** Pull and push queries over views, tables and streams: the server, and the Kafka topic that feeds it from afar. */
@NullMarked
package dev.braid.view.server;

import org.jspecify.annotations.NullMarked;

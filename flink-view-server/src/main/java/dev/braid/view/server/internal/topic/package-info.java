/** A view's changelog in Kafka: its records, the operator that writes them, and the server's reader. */
@NullMarked
package dev.braid.view.server.internal.topic;

import org.jspecify.annotations.NullMarked;

/** The endpoints, in ksqlDB's request and reply format, on Jetty. */
@NullMarked
package dev.braid.view.server.internal.http;

import org.jspecify.annotations.NullMarked;

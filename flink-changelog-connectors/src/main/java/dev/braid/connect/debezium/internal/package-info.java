/** How Debezium's records become events, and events become whole rows. Not API. */
@NullMarked
package dev.braid.connect.debezium.internal;

import org.jspecify.annotations.NullMarked;

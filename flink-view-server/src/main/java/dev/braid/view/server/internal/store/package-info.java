/** The server's RocksDB: staged steps, the rows that readers see, and the changes that subscribers have yet to read. */
@NullMarked
package dev.braid.view.server.internal.store;

import org.jspecify.annotations.NullMarked;

/** Reads declared streams and tables from files and topics, and writes rows out. */
@NullMarked
package dev.braid.view.sql.internal.io;

import org.jspecify.annotations.NullMarked;

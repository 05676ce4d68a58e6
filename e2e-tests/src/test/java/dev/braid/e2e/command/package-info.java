/** The {@code braid} command as a process of its own, on a real broker. */
@NullMarked
package dev.braid.e2e.command;

import org.jspecify.annotations.NullMarked;

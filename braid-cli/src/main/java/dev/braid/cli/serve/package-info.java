/** {@code braid serve}, and the flags of every command that runs a view server. */
@NullMarked
package dev.braid.cli.serve;

import org.jspecify.annotations.NullMarked;

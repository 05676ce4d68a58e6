/** The join subcommands: one class for each kind of join, and the flags and inputs that they share. */
@NullMarked
package dev.braid.cli.join;

import org.jspecify.annotations.NullMarked;

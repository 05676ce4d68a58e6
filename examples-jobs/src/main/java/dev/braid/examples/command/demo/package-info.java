/** The demo subcommand, which presents the results of the late flights template. */
@NullMarked
package dev.braid.examples.command.demo;

import org.jspecify.annotations.NullMarked;

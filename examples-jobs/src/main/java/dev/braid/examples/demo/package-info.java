/** The demo subcommand, which presents the results of the late flights template. */
@NullMarked
package dev.braid.examples.demo;

import org.jspecify.annotations.NullMarked;

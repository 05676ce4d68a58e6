/** {@code braid sql}: runs a script, and prints, serves or writes its views. */
@NullMarked
package dev.braid.examples.command.sql;

import org.jspecify.annotations.NullMarked;

/** {@code braid sql}: runs a script, and prints, serves or writes its views. */
@NullMarked
package dev.braid.cli.sql;

import org.jspecify.annotations.NullMarked;

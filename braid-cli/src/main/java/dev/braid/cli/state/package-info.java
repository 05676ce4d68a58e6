/** {@code braid state}, which shows what a savepoint holds. */
@NullMarked
package dev.braid.cli.state;

import org.jspecify.annotations.NullMarked;

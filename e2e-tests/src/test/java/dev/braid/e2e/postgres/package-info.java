/** Debezium's engine on a live PostgreSQL. Only the profile {@code postgres} compiles and runs this package. */
@NullMarked
package dev.braid.e2e.postgres;

import org.jspecify.annotations.NullMarked;

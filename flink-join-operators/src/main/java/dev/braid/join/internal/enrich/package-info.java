/**
 * The tables that facts are looked up in: versions, current rows and broadcast rows. The broadcast lookup is here too,
 * as its facts are not keyed.
 */
@NullMarked
package dev.braid.join.internal.enrich;

import org.jspecify.annotations.NullMarked;

/**
 * Steps from Debezium's transactions: markers are put in sequence and given steps, and rows wait for theirs. Not API.
 */
@NullMarked
package dev.braid.view.step.internal.debezium;

import org.jspecify.annotations.NullMarked;

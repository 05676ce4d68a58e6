/** The SELECT of a pull or push query: its parser, its conditions, and the key ranges that it reads. */
@NullMarked
package dev.braid.view.server.internal.query;

import org.jspecify.annotations.NullMarked;

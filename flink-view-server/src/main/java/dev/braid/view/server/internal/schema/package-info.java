/** The columns of a served view, the entries of its changelog, and keys whose bytes sort as their values do. */
@NullMarked
package dev.braid.view.server.internal.schema;

import org.jspecify.annotations.NullMarked;

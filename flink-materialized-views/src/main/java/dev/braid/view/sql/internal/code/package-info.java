/** Generates Java for expressions, and holds what that code calls. */
@NullMarked
package dev.braid.view.sql.internal.code;

import org.jspecify.annotations.NullMarked;

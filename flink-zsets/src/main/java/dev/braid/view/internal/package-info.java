/** The operators behind the typed views, and their open steps. Not for users. */
@NullMarked
package dev.braid.view.internal;

import org.jspecify.annotations.NullMarked;

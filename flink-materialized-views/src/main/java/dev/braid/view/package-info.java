/** Z-sets, steps, and the typed operators that keep a view up to date one step at a time. */
@NullMarked
package dev.braid.view;

import org.jspecify.annotations.NullMarked;

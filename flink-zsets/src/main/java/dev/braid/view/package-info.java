/** Z-sets, steps, and the typed operators that keep a view up to date one step at a time. */
@PublicApi
@NullMarked
package dev.braid.view;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

/** Z-sets, steps, and the typed operators that keep a view up to date one step at a time. */
@PublicApi
@NullMarked
package dev.braid.view;

import dev.braid.ttl.PublicApi;
import org.jspecify.annotations.NullMarked;

/** What a reader of a view in another of Braid's modules must know of the operators behind it. */
@ModuleApi
@NullMarked
package dev.braid.view.spi;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

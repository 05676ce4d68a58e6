/** Bases for Braid's serializers and type information, and the rule for stored formats. */
@ModuleApi
@NullMarked
package dev.braid.engine.types;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

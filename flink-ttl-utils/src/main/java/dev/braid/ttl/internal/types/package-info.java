/** Bases for Braid's serializers and type information, and the rule for stored formats. */
@NullMarked
package dev.braid.ttl.internal.types;

import org.jspecify.annotations.NullMarked;

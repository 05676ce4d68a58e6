package dev.braid.ttl;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a package whose public types keep working in every later release. Packages named {@code internal} may change at
 * any time, and so may members that a public type inherits from them.
 */
@Documented
@Target(ElementType.PACKAGE)
public @interface PublicApi {}

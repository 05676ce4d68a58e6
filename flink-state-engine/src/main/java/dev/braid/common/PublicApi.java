package dev.braid.common;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a package whose public types keep working in every later release. Any other package may change at any time, and
 * so may members that a public type inherits from one.
 */
@Documented
@Target(ElementType.PACKAGE)
public @interface PublicApi {}

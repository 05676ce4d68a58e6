package dev.braid.engine;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a package whose public types Braid's other modules may use. It is not for users, and may change in any release,
 * so all of a job's Braid modules must have one version. A package named {@code internal} is for its own module alone.
 */
@Documented
@Target(ElementType.PACKAGE)
public @interface ModuleApi {}

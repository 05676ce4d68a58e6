/**
 * The one operator and the one state engine under all of Braid. This package and those below it are the interface for
 * Braid's other modules. It is not for users, and may change in any release.
 */
@ModuleApi
@NullMarked
package dev.braid.engine;

import org.jspecify.annotations.NullMarked;

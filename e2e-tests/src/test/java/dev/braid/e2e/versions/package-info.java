/** The jars of this build on other versions of Flink. */
@NullMarked
package dev.braid.e2e.versions;

import org.jspecify.annotations.NullMarked;

/** Template jobs. Each is one file, to copy and change. */
@NullMarked
package dev.braid.examples;

import org.jspecify.annotations.NullMarked;

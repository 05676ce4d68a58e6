/** Follows docs/tutorial.md as a reader would, and checks what docs/troubleshooting.md quotes. */
@NullMarked
package dev.braid.e2e.tutorial;

import org.jspecify.annotations.NullMarked;

/** The state reader, on snapshots whose contents are known. */
@NullMarked
package dev.braid.e2e.inspect;

import org.jspecify.annotations.NullMarked;

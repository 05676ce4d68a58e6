/** The joins. Each starts at its class's {@code of}, and the last call chooses its type. */
@NullMarked
package dev.braid.join;

import org.jspecify.annotations.NullMarked;

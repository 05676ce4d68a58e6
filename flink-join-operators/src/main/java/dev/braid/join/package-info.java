/** The joins. Each starts at its class's {@code of}, and the last call chooses its type. */
@PublicApi
@NullMarked
package dev.braid.join;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

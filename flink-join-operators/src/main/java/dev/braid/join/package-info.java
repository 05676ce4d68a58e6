/** The joins. Each starts at its class's {@code of}, and the last call chooses its type. */
@PublicApi
@NullMarked
package dev.braid.join;

import dev.braid.ttl.PublicApi;
import org.jspecify.annotations.NullMarked;

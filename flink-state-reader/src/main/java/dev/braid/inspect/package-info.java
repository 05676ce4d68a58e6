/** Reads what Braid's operators hold in a savepoint or a retained checkpoint. Start at {@link StateReader}. */
@PublicApi
@NullMarked
package dev.braid.inspect;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

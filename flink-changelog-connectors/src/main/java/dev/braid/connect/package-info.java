/** What every connector shares: the record of a row whose shape is known only at run time, and the input error. */
@PublicApi
@NullMarked
package dev.braid.connect;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

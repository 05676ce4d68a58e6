/** Where steps come from: the job's one clock, and the inputs that it numbers. */
@PublicApi
@NullMarked
package dev.braid.view.step;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

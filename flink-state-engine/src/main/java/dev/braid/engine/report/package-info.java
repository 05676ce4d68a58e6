/** What a job needs in order to stop, or to set a row aside, without losing anything. */
@ModuleApi
@NullMarked
package dev.braid.engine.report;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

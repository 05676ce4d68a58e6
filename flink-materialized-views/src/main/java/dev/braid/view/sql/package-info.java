/** SQL scripts, compiled to views and to streams. */
@PublicApi
@NullMarked
package dev.braid.view.sql;

import dev.braid.common.PublicApi;
import org.jspecify.annotations.NullMarked;

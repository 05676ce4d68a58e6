/** SQL scripts, compiled to views and to streams. */
@PublicApi
@NullMarked
package dev.braid.view.sql;

import dev.braid.ttl.PublicApi;
import org.jspecify.annotations.NullMarked;

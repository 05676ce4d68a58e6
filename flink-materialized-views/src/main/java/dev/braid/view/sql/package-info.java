/** SQL scripts, compiled to views and to streams. */
@NullMarked
package dev.braid.view.sql;

import org.jspecify.annotations.NullMarked;

/** The types and the stored form of SQL's values. */
@NullMarked
package dev.braid.view.sql.internal;

import org.jspecify.annotations.NullMarked;

/** How tables are joined to tables. Not API: any release may change it. */
@NullMarked
package dev.braid.join.internal.table;

import org.jspecify.annotations.NullMarked;

/** How tables are stored, regrouped and wired into a job. Not API: any release may change it. */
@NullMarked
package dev.braid.table.internal;

import org.jspecify.annotations.NullMarked;

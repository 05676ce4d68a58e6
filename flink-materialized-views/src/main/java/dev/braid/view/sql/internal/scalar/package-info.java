/** The table of scalar functions, and what computes each from values as rows hold them. Nothing here plans. */
@NullMarked
package dev.braid.view.sql.internal.scalar;

import org.jspecify.annotations.NullMarked;

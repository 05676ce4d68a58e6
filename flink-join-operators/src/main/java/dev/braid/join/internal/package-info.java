/** What all joins share inside an operator: their sides, their late rows and their way out. */
@NullMarked
package dev.braid.join.internal;

import org.jspecify.annotations.NullMarked;

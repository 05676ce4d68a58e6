/** What every connector shares: the record of a row whose shape is known only at run time, and the input error. */
@NullMarked
package dev.braid.connect;

import org.jspecify.annotations.NullMarked;

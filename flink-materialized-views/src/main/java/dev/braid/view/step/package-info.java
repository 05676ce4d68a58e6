/** Where steps come from: the job's one clock, and the inputs that it numbers. */
@NullMarked
package dev.braid.view.step;

import org.jspecify.annotations.NullMarked;

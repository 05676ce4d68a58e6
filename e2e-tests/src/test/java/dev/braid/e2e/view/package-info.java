/** View servers beside real jobs and a real broker. */
@NullMarked
package dev.braid.e2e.view;

import org.jspecify.annotations.NullMarked;

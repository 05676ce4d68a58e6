/** What the parts of the view server share. Nothing here or below is API. */
@NullMarked
package dev.braid.view.server.internal;

import org.jspecify.annotations.NullMarked;

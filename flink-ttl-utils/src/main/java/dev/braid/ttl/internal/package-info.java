/** What Braid's modules share and users do not see. Nothing under {@code internal} is API. */
@NullMarked
package dev.braid.ttl.internal;

import org.jspecify.annotations.NullMarked;

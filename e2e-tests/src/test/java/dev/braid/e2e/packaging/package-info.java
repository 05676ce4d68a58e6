/** What the build hands to users: jars, the archive, the launcher and the starter project. */
@NullMarked
package dev.braid.e2e.packaging;

import org.jspecify.annotations.NullMarked;

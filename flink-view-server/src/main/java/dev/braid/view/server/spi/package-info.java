/** The lexer that queries and SQL scripts share. */
@ModuleApi
@NullMarked
package dev.braid.view.server.spi;

import dev.braid.engine.ModuleApi;
import org.jspecify.annotations.NullMarked;

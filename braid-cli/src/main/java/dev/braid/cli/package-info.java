/** The entry point of the braid command. Its flags are the contract; its classes are not an API. */
@NullMarked
package dev.braid.cli;

import org.jspecify.annotations.NullMarked;

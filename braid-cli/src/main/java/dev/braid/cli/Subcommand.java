package dev.braid.cli;

import dev.braid.cli.run.Console;
import java.util.concurrent.Callable;

/**
 * A further subcommand of {@code braid}, from another jar on its class path. Name the class in {@code
 * META-INF/services/dev.braid.cli.Subcommand}. The demo and the templates come this way.
 */
public interface Subcommand {
    /** A new object with picocli's {@code @Command}, whose result is the exit status. */
    Callable<Integer> create(Console console);
}

package dev.braid.cli.join;

import dev.braid.cli.run.Console;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code braid join}, under which each kind of join is a subcommand. */
@Command(name = "join", description = "Join two inputs, and print one line of JSON for each result.")
public final class JoinCommand {
    private JoinCommand() {}

    public static CommandLine withKinds(Console console) {
        return new CommandLine(new JoinCommand())
                .addSubcommand(new IntervalSubcommand(console))
                .addSubcommand(new WindowSubcommand(console))
                .addSubcommand(new UnboundedSubcommand(console))
                .addSubcommand(new TemporalSubcommand(console))
                .addSubcommand(new LookupSubcommand(console))
                .addSubcommand(new TableSubcommand(console));
    }
}

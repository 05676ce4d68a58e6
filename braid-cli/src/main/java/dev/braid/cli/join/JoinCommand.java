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
                .addSubcommand(new IntervalKind(console))
                .addSubcommand(new WindowKind(console))
                .addSubcommand(new UnboundedKind(console))
                .addSubcommand(new TemporalKind(console))
                .addSubcommand(new LookupKind(console))
                .addSubcommand(new TableKind(console));
    }
}

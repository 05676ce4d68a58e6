package dev.braid.cli;

import dev.braid.cli.join.JoinCommand;
import dev.braid.cli.join.SizeCommand;
import dev.braid.cli.run.Console;
import dev.braid.cli.run.Failure;
import dev.braid.cli.run.Flink;
import dev.braid.cli.run.Spans;
import dev.braid.cli.serve.ServeCommand;
import dev.braid.cli.sql.SqlCommand;
import dev.braid.cli.state.StateCommand;
import dev.braid.connect.kafka.KafkaCluster;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Objects;
import java.util.ServiceLoader;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code braid} command, for the launcher and for {@code flink run} alike. */
@Command(
        name = "braid",
        description = "Stream joins and live tables on Apache Flink.",
        footer = {"", "In a checkout, braid broker runs a local Kafka with the templates' sample topics."},
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Braid.Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100)
public final class Braid {
    private Braid() {}

    public static void main(String[] args) {
        showWarnings();
        Console console =
                new Console(new FileOutputStream(FileDescriptor.out), new FileOutputStream(FileDescriptor.err));
        int status = run(console, args);
        if (!Flink.isCluster()) {
            System.exit(status);
        } else if (status != 0) {
            // The JVM belongs to Flink's client or to a JobManager, which learn of failure this way.
            throw new IllegalStateException("braid ended with status " + status + "; its standard error says why");
        }
    }

    /**
     * What a job waits for, and what may have changed a result, are shown even if the rest of the log is off. The log
     * reads this when it is first used.
     */
    private static void showWarnings() {
        String log = "org.slf4j.simpleLogger.";
        System.setProperty(log + "log.dev.braid.waiting", "warn");
        System.setProperty(log + "log.dev.braid.results", "warn");
        if ("off".equals(System.getProperty(log + "defaultLogLevel"))) {
            System.setProperty(log + "showThreadName", "false");
            System.setProperty(log + "showLogName", "false");
            System.setProperty(log + "warnLevelString", "warning:");
        }
    }

    /** Returns the exit status: 0 on success, 1 on failure and 2 on wrong usage. */
    static int run(Console console, String... args) {
        CommandLine braid = new CommandLine(new Braid())
                .addSubcommand(JoinCommand.withKinds(console))
                .addSubcommand(new SqlCommand(console))
                .addSubcommand(new SizeCommand(console))
                .addSubcommand(new StateCommand(console))
                .addSubcommand(new ServeCommand(console));
        ServiceLoader.load(Subcommand.class, Braid.class.getClassLoader())
                .forEach(found -> braid.addSubcommand(found.create(console)));
        return braid.registerConverter(KafkaCluster.class, Braid::kafka)
                .registerConverter(Duration.class, Spans::parse)
                .registerConverter(ZoneId.class, Braid::zone)
                .registerConverter(Instant.class, Braid::instant)
                .setExpandAtFiles(false)
                .setOut(console.outWriter())
                .setParameterExceptionHandler((mistake, given) -> wrongUsage(console, mistake))
                .setExecutionExceptionHandler((fault, command, parsed) -> failed(console, fault))
                .execute(args);
    }

    private static int wrongUsage(Console console, ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        String advice = "see " + command.getCommandSpec().qualifiedName() + " --help";
        if (mistake instanceof UnmatchedArgumentException unknown
                && !unknown.getSuggestions().isEmpty()) {
            advice = "did you mean " + String.join(" or ", unknown.getSuggestions()) + "?";
        } else if (!command.getSubcommands().isEmpty()) {
            advice = "choose from " + String.join(", ", command.getSubcommands().keySet());
        }
        console.say("braid: %s (%s)", String.valueOf(mistake.getMessage()), advice);
        return CommandLine.ExitCode.USAGE;
    }

    private static int failed(Console console, Exception fault) {
        LoggerFactory.getLogger(Braid.class).error("The command failed", fault);
        if (Failure.isClosedPipe(fault)) {
            return CommandLine.ExitCode.OK;
        }
        console.say("braid: %s", Failure.sentence(fault));
        return CommandLine.ExitCode.SOFTWARE;
    }

    private static KafkaCluster kafka(String text) {
        try {
            return KafkaCluster.at(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    private static ZoneId zone(String text) {
        try {
            return ZoneId.of(text);
        } catch (DateTimeException e) {
            throw new TypeConversionException("'" + text + "' is not a zone such as Europe/Paris or +01:00");
        }
    }

    private static Instant instant(String text) {
        try {
            return Instant.parse(text);
        } catch (DateTimeException e) {
            throw new TypeConversionException("'" + text + "' is not an instant such as 2026-03-01T09:00:00Z");
        }
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String braid =
                    Objects.requireNonNullElse(Braid.class.getPackage().getImplementationVersion(), "unpackaged");
            return new String[] {"Braid " + braid + " on Flink " + EnvironmentInformation.getVersion()};
        }
    }
}

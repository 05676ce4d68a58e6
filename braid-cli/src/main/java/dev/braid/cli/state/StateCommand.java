package dev.braid.cli.state;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Failure;
import dev.braid.inspect.StateReader;
import dev.braid.inspect.StoredOperator;
import dev.braid.inspect.UnreadableStateException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The flags of {@link StateReader}. */
@Command(
        name = "state",
        description = "Show what a savepoint or a retained checkpoint holds. Nothing in it is changed.",
        footer = {
            "",
            "Example: every operator, and then the rows of one order",
            "  braid state savepoints/savepoint-1f3a",
            "  braid state savepoints/savepoint-1f3a --uid order-payments --key 1042 --jar job.jar"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class StateCommand implements Callable<Integer> {
    private static final int DEFAULT_TOP = 3;
    private static final int DEFAULT_LIMIT = 100;

    private final Console console;

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "SAVEPOINT", description = "The folder that holds _metadata, as a path or a URI.")
    private String savepoint;

    @Option(names = "--uid", paramLabel = "UID", description = "Only this operator.")
    private @Nullable String uid;

    @Option(names = "--top", paramLabel = "N", description = "How many of each side's heaviest keys. Default: 3.")
    private @Nullable Integer top;

    @Option(names = "--key", paramLabel = "KEY", description = "Show this key's rows. Spell it as the summary does.")
    private @Nullable String key;

    @Option(names = "--limit", paramLabel = "N", description = "With --key, the most rows of a side. Default: 100.")
    private @Nullable Integer limit;

    @Option(
            names = "--jar",
            paramLabel = "PATH",
            description = "A jar or a folder with the classes of the job's rows and keys. It may be repeated.")
    private List<Path> jars = new ArrayList<>();

    public StateCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        require(key != null || limit == null, "--limit counts the rows of a key; give --key too");
        require(key == null || top == null, "--top lists keys in the summary, which --key replaces; give one of them");
        int most = StoredOperator.MOST_RESULTS - 1;
        require(top == null || (top >= 0 && top <= most), "--top must be from 0 to " + most);
        require(limit == null || (limit >= 1 && limit <= most), "--limit must be from 1 to " + most);
        try (URLClassLoader classes = new URLClassLoader(classPath(), StateCommand.class.getClassLoader())) {
            StateReader reader = StateReader.open(savepoint).withClasses(classes);
            List<StoredOperator> operators = chosen(reader);
            StateReport report = new StateReport(console);
            if (key == null) {
                return summarize(reader, operators, report) ? ExitCode.OK : ExitCode.SOFTWARE;
            }
            showRows(key, operators, report);
            return ExitCode.OK;
        } catch (UnreadableStateException e) {
            throw new Failure(sentence(e), e);
        }
    }

    private List<StoredOperator> chosen(StateReader reader) {
        try {
            return uid == null ? reader.operators() : List.of(reader.operator(uid));
        } catch (IllegalArgumentException e) {
            throw new Failure(String.valueOf(e.getMessage()), e);
        }
    }

    /** Returns whether every operator could be read. One that cannot does not hide the others. */
    private boolean summarize(StateReader reader, List<StoredOperator> operators, StateReport report) {
        report.heading(reader);
        boolean whole = true;
        List<StoredOperator> others = new ArrayList<>();
        for (StoredOperator operator : operators) {
            try {
                if (operator.isBraid()) {
                    report.summary(operator, operator.summary(Objects.requireNonNullElse(top, DEFAULT_TOP)));
                } else {
                    others.add(operator);
                }
            } catch (UnreadableStateException e) {
                console.say("braid: %s", sentence(e));
                others.add(operator);
                whole = false;
            }
        }
        report.others(others);
        return whole;
    }

    private void showRows(String wanted, List<StoredOperator> operators, StateReport report)
            throws UnreadableStateException {
        List<StoredOperator> candidates = new ArrayList<>();
        for (StoredOperator operator : operators) {
            if (operator.isBraid()) {
                candidates.add(operator);
            }
        }
        if (candidates.isEmpty()) {
            throw new Failure((uid == null ? "no operator here is" : "\"" + uid + "\" is not")
                    + " one of Braid's joins, tables or views, so there are no rows to show");
        }
        require(
                candidates.size() == 1,
                "--key needs --uid, one of "
                        + candidates.stream().map(StoredOperator::uid).toList());
        int shown = Objects.requireNonNullElse(limit, DEFAULT_LIMIT);
        report.rows(candidates.get(0), wanted, candidates.get(0).rowsOf(wanted, shown + 1), shown);
    }

    private URL[] classPath() throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            require(Files.exists(jar), "--jar " + jar + " does not exist");
            if (!Files.isDirectory(jar)) {
                try {
                    new ZipFile(jar.toFile()).close();
                } catch (IOException e) {
                    throw new Failure("--jar " + jar + " is not a jar: " + e.getMessage(), e);
                }
            }
            urls.add(jar.toUri().toURL());
        }
        return urls.toArray(new URL[0]);
    }

    private static String sentence(UnreadableStateException fault) {
        return fault.getMessage() + (fault.needsClasses() ? "; give the job's jar with --jar" : "");
    }

    private void require(boolean condition, String mistake) {
        if (!condition) {
            throw new ParameterException(spec.commandLine(), mistake);
        }
    }
}

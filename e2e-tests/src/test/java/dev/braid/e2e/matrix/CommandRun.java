package dev.braid.e2e.matrix;

import dev.braid.cli.CommandThread;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One command line, whose job is cancelled, and which is then run again. */
final class CommandRun implements Run {
    private static final String BETWEEN = "--between=-" + Join.BEFORE.toSeconds() + "s," + Join.AFTER.toSeconds() + "s";

    private static final Map<Join, Usage> JOINS = Map.of(
            Join.INTERVAL_INNER, new Usage("interval --on k " + BETWEEN, Input.ORDERS, Input.PAYMENTS),
            Join.INTERVAL_FULL, new Usage("interval --on k --type full " + BETWEEN, Input.ORDERS, Input.PAYMENTS),
            Join.WINDOW_LEFT,
                    new Usage(
                            "window --on k --type left --size " + Join.WINDOW.toSeconds() + "s",
                            Input.ORDERS,
                            Input.PAYMENTS),
            Join.UNBOUNDED, new Usage("unbounded --on k --left-ttl 1d --right-ttl 1d", Input.ORDERS, Input.PAYMENTS),
            Join.TEMPORAL, new Usage("temporal --on owner=k --type left", Input.ORDERS, Input.CUSTOMERS),
            Join.LOOKUP, new Usage("lookup --on code=k --type left", Input.ORDERS, Input.CUSTOMERS),
            Join.PRIMARY_KEY,
                    new Usage("table --on k --type full --left-key k --right-key k", Input.ACCOUNTS, Input.CUSTOMERS),
            Join.FOREIGN_KEY,
                    new Usage(
                            "table --on owner=k --type left --left-key k --right-key k",
                            Input.ACCOUNTS,
                            Input.CUSTOMERS));

    private record Usage(String flags, Input left, Input right) {}

    private final Path checkpoints;
    private final String line;
    private final List<Cell> cells;
    private @Nullable CommandThread command;

    private CommandRun(Path checkpoints, String line, List<Cell> cells) {
        this.checkpoints = checkpoints;
        this.line = line;
        this.cells = cells;
    }

    /** One run for each join that {@code braid join} has. */
    static List<Run> joins(Topics topics, Format format, Path folder) throws Exception {
        List<Run> runs = new ArrayList<>();
        String kafka = "kafka://" + topics.address() + "/";
        for (Map.Entry<Join, Usage> offered : new TreeMap<>(JOINS).entrySet()) {
            Join join = offered.getKey();
            Usage usage = offered.getValue();
            String name = "command-" + format + "-" + join;
            String out = topics.output(name, join.givesTable());
            String line = "join " + usage.flags
                    + " --left " + kafka + topics.name(format, usage.left)
                    + " --right " + kafka + topics.name(format, usage.right)
                    + (format == Format.DEBEZIUM ? " --left-format debezium --right-format debezium" : "")
                    + " --out " + kafka + out;
            Cell cell = new Cell(name, join, out, join.givesTable(), Cell.ids("left.id", "right.id"));
            runs.add(new CommandRun(folder.resolve(name), line, List.of(cell)));
        }
        return runs;
    }

    /** One run of {@code braid sql}, with every join of the script. */
    static Run script(Topics topics, Path folder) throws Exception {
        SqlJoins sql = new SqlJoins(topics, "command-sql");
        Path script = Files.writeString(folder.resolve("joins.sql"), sql.script());
        return new CommandRun(folder.resolve("sql"), "sql " + script + " --kafka " + topics.address(), sql.cells());
    }

    @Override
    public List<Cell> cells() {
        return cells;
    }

    @Override
    public void start() {
        command =
                new CommandThread(line + " --checkpoints " + checkpoints + (command == null ? "" : " --parallelism 2"));
    }

    @Override
    public void stop() throws Exception {
        close();
    }

    @Override
    public void requireRunning() {
        CommandThread running = Objects.requireNonNull(command);
        if (!running.isRunning()) {
            throw new AssertionError("the command has ended: " + running.said());
        }
    }

    @Override
    public void close() throws Exception {
        if (command != null) {
            command.cancel();
        }
    }
}

package dev.braid.e2e.matrix;

import dev.braid.e2e.Programs;
import dev.braid.examples.command.Braid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The command in a process of its own. It is killed outright, and then run again. */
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

    private final Programs programs;
    private final String name;
    private final String line;
    private final List<Cell> cells;
    private Programs.@Nullable Program program;

    private CommandRun(Programs programs, String name, String line, List<Cell> cells) {
        this.programs = programs;
        this.name = name;
        this.line = line;
        this.cells = cells;
    }

    /** One run for each join that {@code braid join} has, and one of {@code braid sql}. */
    static List<Run> all(Topics topics, Format format, Programs programs, Path folder) throws Exception {
        List<Run> runs = new ArrayList<>();
        String kafka = "kafka://" + topics.address() + "/";
        for (Join join : Join.values()) {
            Usage usage = JOINS.get(join);
            if (usage != null) {
                String name = "command-" + format + "-" + join;
                String out = topics.output(name, join.givesTable());
                String line = "join " + usage.flags
                        + " --left " + kafka + topics.name(format, usage.left)
                        + " --right " + kafka + topics.name(format, usage.right)
                        + (format == Format.DEBEZIUM ? " --left-format debezium --right-format debezium" : "")
                        + " --out " + kafka + out;
                Cell cell = new Cell(name, join, out, join.givesTable(), Cell.ids("left.id", "right.id"));
                runs.add(new CommandRun(programs, name, line, List.of(cell)));
            }
        }
        SqlJoins sql = new SqlJoins(topics, "command-sql", List.of(format));
        Files.writeString(folder.resolve("joins.sql"), sql.script());
        runs.add(new CommandRun(programs, "sql", "sql joins.sql --kafka " + topics.address(), sql.cells()));
        return runs;
    }

    @Override
    public List<Cell> cells() {
        return cells;
    }

    @Override
    public void start() throws IOException {
        String all = line + " --checkpoints " + name + " --checkpoint-every 2s"
                + (program == null ? "" : " --parallelism 2");
        program = programs.start(
                name,
                Programs.java(System.getProperty("java.class.path"), Braid.class.getName(), List.of(all.split(" "))));
    }

    @Override
    public void stop() {
        close();
    }

    @Override
    public void requireRunning() throws IOException {
        Programs.Program running = Objects.requireNonNull(program);
        if (!running.process().isAlive()) {
            throw new AssertionError("braid " + line + " has ended:\n" + Files.readString(running.log()));
        }
    }

    @Override
    public void close() {
        if (program != null) {
            program.kill();
        }
    }
}

package dev.braid.cli.sql;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Failure;
import dev.braid.cli.run.RunOptions;
import dev.braid.cli.serve.ServerOptions;
import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.SqlRelation;
import dev.braid.view.sql.SqlScript;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code braid sql}: reads a {@link SqlScript}, checks the flags against it, and then explains it or runs it. */
@Command(
        name = "sql",
        description = "Run a script of ksqlDB's DDL and standard queries, one whole transaction at a time.",
        footer = {
            "",
            "Examples:",
            "  braid sql shop.sql --view spend",
            "  braid sql pageviews.sql --kafka localhost:9092 --serve 8088"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class SqlCommand implements Callable<Integer> {
    private final Console console;

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "SCRIPT", description = "A file of statements, in UTF-8.")
    private Path file;

    @Mixin
    private SqlOptions options;

    @Mixin
    private ServerOptions serverOptions;

    @Mixin
    private RunOptions runOptions;

    public SqlCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws Exception {
        try {
            ScriptFile source = ScriptFile.read(file);
            SqlScript script = SqlScript.parse(
                    source.text(), runOptions.kafka().addresses().properties(), runOptions.storedSchemaIds());
            runOptions.storeSchemaIds(script.schemaIds());
            List<SqlRelation> printed = validate(script);
            boolean onlyExplains = !script.explanations().isEmpty() && printed.isEmpty() && options.port == null;
            for (String explanation : script.explanations()) {
                if (onlyExplains) {
                    console.print(explanation);
                } else {
                    explanation.lines().forEach(line -> console.say("%s", line));
                }
            }
            if (!onlyExplains) {
                new ScriptRun(console, source, script, options, serverOptions, runOptions).run(printed);
            }
            return 0;
        } catch (SqlException wrong) {
            throw new Failure(file + ", " + wrong.getMessage(), wrong);
        }
    }

    /** Refuses wrong usage, and returns what is to be printed. */
    private List<SqlRelation> validate(SqlScript script) throws IOException {
        try {
            Map<String, String> read = new LinkedHashMap<>(Map.of("the script", file.toString()));
            script.relations().forEach(each -> each.path().ifPresent(path -> read.put(each.name(), path)));
            read.putAll(serverOptions.read());
            runOptions.validate(read, serverOptions.written());
            options.validate(runOptions);
            return options.printed(script);
        } catch (IllegalArgumentException mistake) {
            throw new ParameterException(spec.commandLine(), mistake.getMessage(), mistake);
        }
    }
}

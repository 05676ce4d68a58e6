package dev.braid.examples.command.join;

import dev.braid.connect.JsonRecord;
import dev.braid.examples.command.run.Console;
import dev.braid.examples.command.run.Flink;
import dev.braid.examples.command.run.RunOptions;
import dev.braid.join.StreamJoin;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** All that the kinds of join share. A kind adds its own flags and builds its operator. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
abstract class JoinKind implements Callable<Integer> {
    private final Console console;

    @Spec
    private CommandSpec spec;

    @Mixin
    private InputOptions inputOptions;

    @Option(
            names = "--type",
            paramLabel = "TYPE",
            converter = JoinType.Converter.class,
            description = "inner (the default), left, right, full, semi or anti.")
    private JoinType type = JoinType.INNER;

    @Mixin
    private RunOptions runOptions;

    JoinKind(Console console) {
        this.console = console;
    }

    /** Checks this kind's flags, and returns those that decide the results, each in one fixed spelling. */
    abstract Map<String, String> settings(JoinType type);

    /** The results, with null for a missing side. */
    abstract DataStream<Tuple2<JsonRecord, JsonRecord>> join(Inputs inputs, JoinType type);

    /** Sets the keys and the uid. A file's reader has already set its late rows aside, so none can reach the join. */
    final <J extends StreamJoin<JsonRecord, JsonRecord, J>> J keyed(J join) {
        KeyColumns on = inputOptions.on();
        return join.on(new TextKey(on.left()), new TextKey(on.right()), Types.STRING)
                .failOnLate()
                .uid("join");
    }

    final ParameterException wrongUsage(String sentence) {
        return new ParameterException(spec.commandLine(), sentence);
    }

    @Override
    public final Integer call() throws Exception {
        CommandLine command = spec.commandLine();
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("the join", spec.name());
        settings.put("--type", type.toString());
        settings.putAll(settings(type));
        runOptions.validate(command);
        inputOptions.validate(command, runOptions.written());

        try (Flink flink = new Flink(console)) {
            runOptions.configure(flink);
            Inputs inputs = inputOptions.open(flink.env());
            settings.putAll(inputOptions.settings());
            settings.putAll(inputs.identity());
            DataStream<String> lines = join(inputs, type)
                    .process(new ResultLines(type))
                    .uid("lines")
                    .name("lines");
            flink.showProgress(counters -> inputs.leftCounts(counters).read()
                    + inputs.rightCounts(counters).read());
            runOptions
                    .run(flink, console, spec.qualifiedName(), lines, settings)
                    .ifPresent(counters -> new Summary(inputs, counters).print(console, type, inputOptions));
        }
        return 0;
    }
}

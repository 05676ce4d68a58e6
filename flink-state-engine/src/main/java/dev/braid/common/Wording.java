package dev.braid.common;

import java.util.function.Supplier;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The interface through which the user built a part of the job, in whose words a remedy is given. A builder reads it
 * while the job is built and hands it to its operator, because a source cannot see the job's configuration.
 */
public enum Wording {
    JAVA,
    /** A script that a Java program runs with {@code SqlJob}. */
    SQL_JOB,
    /** {@code braid join}. */
    JOIN_COMMAND,
    /** {@code braid sql}. */
    SQL_COMMAND;

    private static final ConfigOption<Wording> OPTION =
            ConfigOptions.key("braid.wording").enumType(Wording.class).defaultValue(JAVA);

    public static Wording of(StreamExecutionEnvironment env) {
        return env.getConfiguration().get(OPTION);
    }

    /** Applies to all that is added to the job from now on. */
    public void useIn(StreamExecutionEnvironment env) {
        env.configure(new Configuration().set(OPTION, this));
    }

    /** Applies to what {@code part} adds to the job, unless a command has set its own wording for the whole. */
    public <T> T during(StreamExecutionEnvironment env, Supplier<T> part) {
        if (of(env) != JAVA) {
            return part.get();
        }
        useIn(env);
        try {
            return part.get();
        } finally {
            JAVA.useIn(env);
        }
    }

    /** For a remedy that is a call in any Java program, and a flag of either command. */
    public String pick(String call, String flag) {
        return pick(call, call, flag, flag);
    }

    public String pick(String java, String sqlJob, String joinCommand, String sqlCommand) {
        return switch (this) {
            case JAVA -> java;
            case SQL_JOB -> sqlJob;
            case JOIN_COMMAND -> joinCommand;
            case SQL_COMMAND -> sqlCommand;
        };
    }

    /** The ways on after a late row has stopped the job. In Java such rows are read from {@code output}. */
    public String resumeAfterLateRow(String output) {
        return "Resume it with "
                + pick(
                        "a sink on " + output + ", or with dropLate()",
                        "a sink on the SqlJob's late(), or with dropLate()",
                        "--late FILE to keep such rows, or with --drop-late",
                        "--rejects FILE to keep such rows, or with --drop-late")
                + " if counting them is enough";
    }
}

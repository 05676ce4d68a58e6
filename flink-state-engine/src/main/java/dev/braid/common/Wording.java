package dev.braid.common;

import java.util.function.Supplier;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Says whether a part of a job was built in Java, in SQL or with the {@code braid} command, so that an error message
 * can give its remedy in those terms: as a call, or as a flag. A job written in Java need not use this type.
 *
 * <p>A builder reads the wording while the job is built and hands it to its operator, because a source cannot see the
 * job's configuration.
 */
public enum Wording {
    /** Remedies are calls on Braid's Java builders. This is the default. */
    JAVA,
    /** Remedies are calls on the {@code SqlJob} with which a Java program runs a script. */
    SQL_JOB,
    /** Remedies are flags of {@code braid join}. */
    JOIN_COMMAND,
    /** Remedies are flags of {@code braid sql}. */
    SQL_COMMAND;

    private static final ConfigOption<Wording> OPTION =
            ConfigOptions.key("braid.wording").enumType(Wording.class).defaultValue(JAVA);

    /**
     * Returns the wording for what is now added to a job.
     *
     * @param env the job's environment
     * @return the wording that was last set with {@link #useIn}, or {@link #JAVA}
     */
    public static Wording of(StreamExecutionEnvironment env) {
        return env.getConfiguration().get(OPTION);
    }

    /**
     * Sets this wording for everything that is added to a job from now on.
     *
     * @param env the job's environment
     */
    public void useIn(StreamExecutionEnvironment env) {
        env.configure(new Configuration().set(OPTION, this));
    }

    /**
     * Builds one part of a job in this wording, and then goes back to {@link #JAVA}. If the job already has another
     * wording than {@code JAVA}, as under the command, that one stays.
     *
     * @param <T> the type of what the part returns
     * @param env the job's environment
     * @param part the code that adds operators to the job
     * @return what the part returns
     */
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

    /**
     * Chooses between a remedy for any Java program and one for either command.
     *
     * @param call the text for {@link #JAVA} and {@link #SQL_JOB}
     * @param flag the text for {@link #JOIN_COMMAND} and {@link #SQL_COMMAND}
     * @return the text for this wording
     */
    public String pick(String call, String flag) {
        return pick(call, call, flag, flag);
    }

    /**
     * Chooses among four texts of a remedy, one for each wording.
     *
     * @param java the text for {@link #JAVA}
     * @param sqlJob the text for {@link #SQL_JOB}
     * @param joinCommand the text for {@link #JOIN_COMMAND}
     * @param sqlCommand the text for {@link #SQL_COMMAND}
     * @return the text for this wording
     */
    public String pick(String java, String sqlJob, String joinCommand, String sqlCommand) {
        return switch (this) {
            case JAVA -> java;
            case SQL_JOB -> sqlJob;
            case JOIN_COMMAND -> joinCommand;
            case SQL_COMMAND -> sqlCommand;
        };
    }

    /**
     * Tells the user how to resume a job that a late row has stopped, by keeping such rows or by dropping them.
     *
     * @param output the Java call that gives the stream of late rows, such as {@code the join's lateRight()}
     * @return a sentence in this wording, without a full stop
     */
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

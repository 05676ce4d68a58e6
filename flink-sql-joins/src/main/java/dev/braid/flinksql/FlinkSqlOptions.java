package dev.braid.flinksql;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/**
 * The settings that say which joins of Flink SQL run on Braid's operators, once {@link BraidJoins} or {@code
 * braid-flink-sql.jar} is installed. They are read anew for each statement, from the table environment's configuration
 * or else from the cluster's. A mistyped key or value makes the statement throw Flink's {@code ValidationException}.
 *
 * <pre>{@code
 * tables.getConfig().set(FlinkSqlOptions.STRICT, true).set(FlinkSqlOptions.SKIP, "regular, other");
 * }</pre>
 */
public final class FlinkSqlOptions {
    /**
     * {@code braid.flink-sql.enabled}: whether joins run on Braid's operators at all. The default is true. With false,
     * every join stays on Flink's operator, which lets a job that has run without Braid resume as it is.
     */
    public static final ConfigOption<Boolean> ENABLED = ConfigOptions.key("braid.flink-sql.enabled")
            .booleanType()
            .defaultValue(true)
            .withDescription("Whether the joins of Flink SQL run on Braid's operators.");

    /**
     * {@code braid.flink-sql.skip}: the {@linkplain SqlJoinKind kinds of join} to leave on Flink's operators, separated
     * by commas and in any case, such as {@code "regular, normalize"}. By default none is skipped.
     */
    public static final ConfigOption<String> SKIP = ConfigOptions.key("braid.flink-sql.skip")
            .stringType()
            .defaultValue("")
            .withDescription("The kinds that are left to Flink: interval, temporal, regular, normalize or other.");

    /**
     * {@code braid.flink-sql.strict}: whether a statement is refused, with Flink's {@code ValidationException}, if one
     * of its joins cannot run on Braid's operator. The kinds that {@link #SKIP} names do not count. The default is
     * false, and such a join then stays on Flink's operator.
     */
    public static final ConfigOption<Boolean> STRICT = ConfigOptions.key("braid.flink-sql.strict")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether it is an error that a join cannot be replaced, unless its kind is skipped.");

    /**
     * {@code braid.flink-sql.take-over}: whether Braid's joins take over the state that Flink's own operators left in
     * the canonical savepoint that the job starts from. The default is false, and a job that meets such state then
     * fails as it starts.
     *
     * <p>A takeover adds one metadata file to the savepoint's folder, so the client must be able to write there. A
     * program that ends in {@code env.execute()} calls {@link dev.braid.join.StateTakeover#prepare} just before that
     * instead.
     */
    public static final ConfigOption<Boolean> TAKE_OVER = ConfigOptions.key("braid.flink-sql.take-over")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether joins take over the state of Flink's operators in a canonical savepoint.");

    private FlinkSqlOptions() {}
}

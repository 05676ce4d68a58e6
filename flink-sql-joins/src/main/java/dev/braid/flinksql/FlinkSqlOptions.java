package dev.braid.flinksql;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/**
 * The settings of {@link BraidJoins}. They are read for each statement, from the table environment's configuration or
 * else the cluster's.
 *
 * <pre>{@code
 * tables.getConfig().set(FlinkSqlOptions.STRICT, true);
 * }</pre>
 */
public final class FlinkSqlOptions {
    /** Whether any join is replaced. By default true. */
    public static final ConfigOption<Boolean> ENABLED = ConfigOptions.key("braid.flink-sql.enabled")
            .booleanType()
            .defaultValue(true)
            .withDescription("Whether the joins of Flink SQL run on Braid's operators.");

    /** The {@linkplain SqlJoinKind kinds of join} to leave to Flink, such as "regular, temporal". By default none. */
    public static final ConfigOption<String> SKIP = ConfigOptions.key("braid.flink-sql.skip")
            .stringType()
            .defaultValue("")
            .withDescription("The kinds that are left to Flink: interval, temporal, regular, normalize or other.");

    /** Whether a statement is refused if a join would stay on Flink's operator unasked. By default false. */
    public static final ConfigOption<Boolean> STRICT = ConfigOptions.key("braid.flink-sql.strict")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether it is an error that a join cannot be replaced, unless its kind is skipped.");

    /**
     * Whether joins take over the state that Flink's own operators left in the canonical savepoint that the job starts
     * from. By default false, and the job then refuses such state. It adds one file to the savepoint's folder.
     */
    public static final ConfigOption<Boolean> TAKE_OVER = ConfigOptions.key("braid.flink-sql.take-over")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether joins take over the state of Flink's operators in a canonical savepoint.");

    private FlinkSqlOptions() {}
}

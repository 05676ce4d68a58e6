package dev.braid.flinksql;

import dev.braid.flinksql.spi.BraidPlanner;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs the joins of unchanged Flink SQL on Braid's operators. Flink still plans each statement, and Braid then replaces
 * the operators of its interval joins, event-time temporal joins and regular joins. Call {@link #install} once on the
 * table environment, before the statements that are to use them:
 *
 * <pre>{@code
 * StreamTableEnvironment tables = StreamTableEnvironment.create(env);
 * BraidJoins joins = BraidJoins.install(tables);
 *
 * tables.executeSql("""
 *         SELECT o.id, p.cents
 *         FROM orders o LEFT JOIN payments p
 *         ON p.orderId = o.id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '15' MINUTE
 *         """).print();
 * joins.report().forEach(System.out::println);
 * }</pre>
 *
 * <p>Any other join stays on Flink's operator, as does every join in batch mode or on a version of Flink other than
 * 1.20, 2.2 and 2.3. {@link #report} says which joins stayed and why, and {@link FlinkSqlOptions} has the settings.
 *
 * <p>A job that has run on Flink's operators cannot simply be restored on Braid's. It needs {@link
 * FlinkSqlOptions#TAKE_OVER}.
 */
public final class BraidJoins {
    private final BraidPlanner planner;

    private BraidJoins(BraidPlanner planner) {
        this.planner = planner;
    }

    /**
     * Makes a table environment use Braid's joins for everything that it runs from now on: SQL, the Table API,
     * statement sets, compiled plans and tables that become a {@code DataStream}. Calling it again on the same
     * environment does no harm.
     *
     * <p>From then on, running or explaining a statement throws Flink's {@code ValidationException} if one of the
     * {@link FlinkSqlOptions} is mistyped. Running one also throws it if {@link FlinkSqlOptions#STRICT} refuses the
     * statement.
     *
     * @param tables the environment, as {@code TableEnvironment.create} or {@code StreamTableEnvironment.create}
     *     returned it
     * @return an object that reports what became of the joins of each statement
     * @throws IllegalArgumentException if the environment is of another class, such as a wrapper of your own
     * @throws IllegalStateException if this version of Flink does not let the environment's planner be replaced
     */
    public static BraidJoins install(TableEnvironment tables) {
        return new BraidJoins(BraidPlanner.installIn(Objects.requireNonNull(tables, "tables")));
    }

    /**
     * Says for each join of the latest statement whether it runs on Braid's operator, and if not, why. The latest
     * statement is the statement, statement set or compiled plan that the environment last ran, explained or turned
     * into a {@code DataStream}.
     *
     * @return an entry for each join, and then one for each {@code ChangelogNormalize} that feeds a replaced join. The
     *     list is unmodifiable, and empty before the first statement
     */
    public List<JoinReport> report() {
        return planner.report();
    }
}

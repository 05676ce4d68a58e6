package dev.braid.flinksql;

import dev.braid.flinksql.spi.BraidPlanner;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs the joins of unchanged Flink SQL on Braid's operators.
 *
 * <pre>{@code
 * TableEnvironment tables = TableEnvironment.create(settings);
 * BraidJoins joins = BraidJoins.install(tables);
 * tables.executeSql("INSERT INTO receipts SELECT … FROM orders o JOIN payments p ON …");
 * joins.report().forEach(System.out::println);
 * }</pre>
 *
 * <p>Interval joins, event-time temporal joins and regular joins are replaced. Any other join stays on Flink's
 * operator, as does every join on a version of Flink that Braid does not know. {@link FlinkSqlOptions} has the
 * settings.
 */
public final class BraidJoins {
    private final BraidPlanner planner;

    private BraidJoins(BraidPlanner planner) {
        this.planner = planner;
    }

    /**
     * Has all that the environment runs from now on use Braid's joins: SQL, the Table API, statement sets and compiled
     * plans. Calling it again does no harm.
     *
     * @throws IllegalArgumentException if the environment was not made by {@code TableEnvironment.create} or {@code
     *     StreamTableEnvironment.create}
     */
    public static BraidJoins install(TableEnvironment tables) {
        return new BraidJoins(BraidPlanner.installIn(Objects.requireNonNull(tables, "tables")));
    }

    /**
     * Says for each join of the latest statement whether it was replaced, and why not. That is the statement, statement
     * set or plan that the environment last ran, explained or turned into a {@code DataStream}. Before the first, the
     * list is empty.
     */
    public List<JoinReport> report() {
        return planner.report();
    }
}

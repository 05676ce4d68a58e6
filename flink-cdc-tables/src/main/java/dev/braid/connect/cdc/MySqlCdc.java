package dev.braid.connect.cdc;

import dev.braid.connect.cdc.internal.CaptureSource;
import dev.braid.connect.cdc.internal.MySqlConnector;
import dev.braid.connect.debezium.DebeziumRows;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.debezium.spi.Described;
import java.util.function.Consumer;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSourceBuilder;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Reads a MySQL or MariaDB table with Flink CDC: first a snapshot, in parallel, and then the binlog. The job needs
 * MySQL's JDBC driver, {@code com.mysql:mysql-connector-j}, which Braid does not bring because of its licence.
 *
 * <pre>{@code
 * DebeziumTable<Integer, Order> table = DebeziumTable.of("shop.orders", Integer.class, Order.class);
 * DebeziumRows<Integer, Order> rows = MySqlCdc.read(env, "orders-in", table, source -> source.hostname(host)
 *         .username(user)
 *         .password(password)
 *         .serverTimeZone("UTC"));
 * ChangelogTable<Integer, Order> orders = rows.table().keepForever().uid("orders");
 * }</pre>
 */
public final class MySqlCdc {
    private MySqlCdc() {}

    /**
     * Adds a source for one MySQL or MariaDB table to the job. The table has loaded, for a lookup join, once its
     * snapshot is whole. The server is first contacted when the job starts, and the job then stops if the table is
     * missing or has no primary key.
     *
     * @param <K> the type of the primary key
     * @param <V> the type of the rows
     * @param env the job, whose checkpoints must be on already
     * @param uid starts the uid of each operator that this adds
     * @param table its name is {@code database.table}, or a Debezium topic's name, which ends so
     * @param settings gives Flink CDC's builder the server and the account. It may also tune the source. The lists of
     *     databases and tables and the deserializer are set already
     * @return the table's rows and changes
     * @throws IllegalArgumentException if the table's name lacks its database, the table has {@code ignorePositions()},
     *     or a setting would let the table differ from the database
     * @throws IllegalStateException if the job takes no checkpoints
     */
    public static <K, V> DebeziumRows<K, V> read(
            StreamExecutionEnvironment env,
            String uid,
            DebeziumTable<K, V> table,
            Consumer<MySqlSourceBuilder<?>> settings) {
        // The binlog holds whole rows, so no value has to be kept for a later update.
        return CaptureSource.read(env, uid, table.largeColumns(), new MySqlConnector(Described.spec(table), settings));
    }
}

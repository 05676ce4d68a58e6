package dev.braid.connect.cdc;

import dev.braid.connect.cdc.internal.CaptureSource;
import dev.braid.connect.cdc.internal.PostgresConnector;
import dev.braid.connect.debezium.DebeziumRows;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.debezium.spi.Described;
import java.util.function.Consumer;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Reads a PostgreSQL table with Flink CDC: first a snapshot, in parallel, and then the write-ahead log. The server
 * needs {@code wal_level = logical}, and the account {@code REPLICATION}.
 *
 * <pre>{@code
 * DebeziumTable<Integer, Order> table = DebeziumTable.of("public.orders", Integer.class, Order.class);
 * DebeziumRows<Integer, Order> rows = PostgresCdc.read(env, "orders-in", table, source -> source.hostname(host)
 *         .database("shop")
 *         .username(user)
 *         .password(password)
 *         .slotName("orders"));
 * ChangelogTable<Integer, Order> orders = rows.table().keepForever().uid("orders");
 * }</pre>
 */
public final class PostgresCdc {
    private PostgresCdc() {}

    /**
     * Adds a source for one PostgreSQL table to the job. The table has loaded, for a lookup join, once its snapshot is
     * whole. The server is first contacted when the job starts, and the job then stops if the table is missing or has
     * no primary key.
     *
     * @param <K> the type of the primary key
     * @param <V> the type of the rows
     * @param env the job, whose checkpoints must be on already
     * @param uid starts the uid of each operator that this adds
     * @param table its name is {@code schema.table}, or a Debezium topic's name, which ends so
     * @param settings gives Flink CDC's builder the server, the account, and a replication slot that nothing else
     *     reads. It may also tune the source. The port is 5432 by default. The table list and the deserializer are set
     *     already
     * @return the table's rows and changes
     * @throws IllegalArgumentException if the table's name lacks its schema, the table has {@code ignorePositions()},
     *     the slot is not named, or a setting would let the table differ from the database
     * @throws IllegalStateException if the job takes no checkpoints
     */
    public static <K, V> DebeziumRows<K, V> read(
            StreamExecutionEnvironment env,
            String uid,
            DebeziumTable<K, V> table,
            Consumer<PostgresSourceBuilder<?>> settings) {
        return CaptureSource.read(env, uid, table, new PostgresConnector(Described.spec(table), settings));
    }
}

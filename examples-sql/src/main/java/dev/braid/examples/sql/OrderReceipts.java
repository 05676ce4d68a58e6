package dev.braid.examples.sql;

import dev.braid.flinksql.BraidJoins;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.LocalStreamEnvironment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/**
 * Runs {@code order-receipts.sql}, which is plain Flink SQL, on Braid's joins. The call of {@link BraidJoins#install}
 * is all that this takes. The SQL client runs the same script.
 */
public final class OrderReceipts {
    private static final String SAMPLE_BROKER = "127.0.0.1:9092";
    private static final Pattern SET = Pattern.compile("SET '(.+)' = '(.*)'");

    private OrderReceipts() {}

    public static void main(String[] args) throws Exception {
        if (args.length > 1 || (args.length == 1 && !args[0].matches("[\\w.-]+:\\d+(,[\\w.-]+:\\d+)*"))) {
            throw new IllegalArgumentException("the argument is Kafka's HOST:PORT, by default " + SAMPLE_BROKER);
        }
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        boolean isLocal = env instanceof LocalStreamEnvironment;
        if (isLocal) {
            env.configure(Configuration.fromMap(Map.of(
                    "parallelism.default", "2",
                    "rest.bind-address", "127.0.0.1",
                    "jobmanager.bind-host", "127.0.0.1",
                    "taskmanager.bind-host", "127.0.0.1")));
        }
        TableEnvironment tables = StreamTableEnvironment.create(env);
        BraidJoins joins = BraidJoins.install(tables);

        List<String> statements = statements(args.length == 0 ? SAMPLE_BROKER : args[0]);
        int last = statements.size() - 1;
        statements.subList(0, last).forEach(statement -> prepare(tables, statement));
        TableResult job = tables.executeSql(statements.get(last));
        joins.report().forEach(System.out::println);
        if (isLocal) {
            job.await();
        }
    }

    /** Only the SQL client runs SET. Here a setting of the cluster, or of {@code flink run -D}, comes first. */
    private static void prepare(TableEnvironment tables, String statement) {
        Matcher set = SET.matcher(statement);
        if (!set.matches()) {
            tables.executeSql(statement);
        } else if (!tables.getConfig().toMap().containsKey(set.group(1))) {
            tables.getConfig().set(set.group(1), set.group(2));
        }
    }

    /** A semicolon at a line's end closes a statement, unless a statement set goes on: indented, or with END. */
    private static List<String> statements(String broker) throws IOException {
        try (InputStream file = OrderReceipts.class.getResourceAsStream("/order-receipts.sql")) {
            String script = new String(Objects.requireNonNull(file).readAllBytes(), StandardCharsets.UTF_8);
            return Pattern.compile(";\\R(?! |END)")
                    .splitAsStream(script.replaceAll("(?m)^--.*\\R", "").replace(SAMPLE_BROKER, broker))
                    .map(String::strip)
                    .filter(statement -> !statement.isEmpty())
                    .toList();
        }
    }
}

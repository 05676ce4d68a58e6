package dev.braid.view.step;

import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.debezium.spi.Described;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.view.ZStream;
import dev.braid.view.step.internal.debezium.DumpItems;
import dev.braid.view.step.internal.debezium.EndOfInputCheck.Ending;
import dev.braid.view.step.internal.debezium.Item;
import dev.braid.view.step.internal.debezium.ItemDecoder;
import dev.braid.view.step.internal.debezium.SnapshotWatch;
import dev.braid.view.step.internal.debezium.SteppedTable;
import dev.braid.view.step.internal.debezium.Stepper;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables of one database from Debezium in steps of whole transactions, so that views of them never show half of
 * one.
 *
 * <pre>{@code
 * StepClock clock = StepClock.create(env, "clock");
 * DebeziumTable<Integer, Account> accounts = DebeziumTable.of("bank.public.accounts", Integer.class, Account.class);
 * DebeziumSteps.Tables tables = DebeziumSteps.fromDump(dump, "bank.transaction")
 *         .add(accounts)
 *         .read(env, "bank", clock);
 * ZStream<Long> total = tables.rows(accounts)
 *         .groupAll()
 *         .uid("total")
 *         .aggregate(Aggregate.sumLong(Account::balance), (all, sum) -> sum, Types.LONG);
 * }</pre>
 *
 * <p>Debezium's snapshot is the first step. A later step closes when every row that its transactions made in these
 * tables has arrived, in whatever order. A later snapshot is one step too. Rows of an incremental snapshot get steps of
 * their own, a moment later.
 *
 * <p>The connector needs {@code provide.transaction.metadata=true}, and the transaction topic must have one partition.
 * The topics must be whole from the snapshot on. An unreadable record stops the job, since its step could never close.
 */
public final class DebeziumSteps {
    private final Origin origin;
    private final String transactionTopic;
    private final Map<DebeziumTable<?, ?>, SteppedTable<?, ?>> sources = new LinkedHashMap<>();
    private boolean bounded;
    private boolean dropsUnfinished;

    private sealed interface Origin {}

    private record FromDump(String path) implements Origin {}

    private record FromKafka(KafkaCluster kafka) implements Origin {}

    private DebeziumSteps(Origin origin, String transactionTopic) {
        this.origin = origin;
        this.transactionTopic = transactionTopic;
    }

    /**
     * Starts to read tables from a file of their topics' records, in a form that {@link DebeziumTable#readDump} reads.
     *
     * @param path the file or folder, which must also hold the records of the transaction topic
     * @param transactionTopic the topic to which the connector writes its transaction markers
     * @return a builder without tables
     */
    public static DebeziumSteps fromDump(String path, String transactionTopic) {
        return new DebeziumSteps(new FromDump(path), transactionTopic);
    }

    /**
     * Starts to read tables from their topics in Kafka. The job reads them without end, unless you call {@link
     * #bounded}.
     *
     * @param kafka the cluster that has the topics
     * @param transactionTopic the topic to which the connector writes its transaction markers
     * @return a builder without tables
     */
    public static DebeziumSteps fromKafka(KafkaCluster kafka, String transactionTopic) {
        return new DebeziumSteps(new FromKafka(kafka), transactionTopic);
    }

    /**
     * Adds a table whose topic ends in the table's name, as Debezium's topics do by default. A job that is restored
     * from a savepoint cannot gain a table, so add all that you may come to need.
     *
     * @param table the table, which you later give to {@link Tables#rows}
     * @return this builder
     * @throws IllegalArgumentException if the table's topic is the transaction topic, or has been added already
     */
    public DebeziumSteps add(DebeziumTable<?, ?> table) {
        return put(table, null);
    }

    /**
     * Adds a table whose topic was renamed, and so does not say which table it holds. A job that is restored from a
     * savepoint cannot gain a table, so add all that you may come to need.
     *
     * @param table the table, which you later give to {@link Tables#rows}
     * @param name the table's name as the transaction markers have it, such as {@code public.orders}
     * @return this builder
     * @throws IllegalArgumentException if the table's topic is the transaction topic, or has been added already
     */
    public DebeziumSteps add(DebeziumTable<?, ?> table, String name) {
        return put(table, name);
    }

    /**
     * Stops reading at the end offsets that Kafka has when the job first starts. By default topics are read without
     * end. A dump always ends.
     *
     * @return this builder
     */
    public DebeziumSteps bounded() {
        bounded = true;
        return this;
    }

    /**
     * Leaves out a transaction inside which a dump or a bounded input ends, so that the last step is the database as it
     * was before. By default such an input stops the job.
     *
     * @return this builder
     */
    public DebeziumSteps dropUnfinished() {
        dropsUnfinished = true;
        return this;
    }

    /**
     * Adds to the job the source and the operators that put its transactions together.
     *
     * @param env the job's environment
     * @param uid the start of the operators' uids, under which savepoints keep their state
     * @param clock the clock of the views that will read these tables
     * @return the rows of each table that was added
     * @throws IllegalStateException if no table has been added
     * @throws IllegalArgumentException if the clock belongs to another environment
     */
    public Tables read(StreamExecutionEnvironment env, String uid, StepClock clock) {
        if (sources.isEmpty()) {
            throw new IllegalStateException("These steps have no table; call add(table) first");
        }
        List<SteppedTable<?, ?>> all = List.copyOf(sources.values());
        Stepper stepper = origin instanceof FromKafka from
                ? fromKafka(env, from.kafka(), all, clock, uid)
                : new Stepper(
                        DumpItems.read(env, ((FromDump) origin).path(), transactionTopic, all, uid),
                        all,
                        null,
                        ending(true),
                        clock,
                        uid);
        Map<DebeziumTable<?, ?>, ZStream<?>> rows = new HashMap<>();
        sources.forEach((table, source) -> rows.put(
                table,
                ZStream.fromChanges(stepper.changes(source)).acceptTruncates().uid(uid + "-" + source.topic())));
        return new Tables(rows);
    }

    private Stepper fromKafka(
            StreamExecutionEnvironment env,
            KafkaCluster kafka,
            List<SteppedTable<?, ?>> all,
            StepClock clock,
            String uid) {
        List<String> tables = all.stream().map(SteppedTable::topic).toList();
        List<String> topics = new ArrayList<>(tables);
        topics.add(transactionTopic);
        KafkaInput<Item> input = KafkaInput.decoded(
                        kafka, topics, new ItemDecoder(kafka, transactionTopic, all), Item.TYPE)
                .uid(uid + "-kafka");
        DataStream<Item> items = (bounded ? input.bounded() : input).read(env).rows();
        Stepper.Broker broker = new Stepper.Broker(ends(kafka, tables), ends(kafka, topics));
        return new Stepper(items, all, broker, ending(bounded), clock, uid);
    }

    private static SnapshotWatch.Ends ends(KafkaCluster kafka, List<String> topics) {
        return () -> CompletableFuture.supplyAsync(
                () -> kafka.endOffsets(topics),
                question -> new ExecutorThreadFactory("braid-topic-ends")
                        .newThread(question)
                        .start());
    }

    private Ending ending(boolean ends) {
        return !ends ? Ending.NONE : dropsUnfinished ? Ending.DROP : Ending.STOP;
    }

    private <K, V> DebeziumSteps put(DebeziumTable<K, V> table, @Nullable String name) {
        SteppedTable<K, V> source =
                new SteppedTable<>(Described.spec(table).withTime(null), Described.binding(table), name);
        if (source.topic().equals(transactionTopic)
                || sources.values().stream().anyMatch(other -> other.topic().equals(source.topic()))) {
            throw new IllegalArgumentException(
                    "The topic " + source.topic() + " is in these steps twice; read it once");
        }
        sources.put(table, source);
        return this;
    }

    /** The tables that {@link DebeziumSteps#read} has added to a job, all of which change in the same steps. */
    public static final class Tables {
        private final Map<DebeziumTable<?, ?>, ZStream<?>> rows;

        private Tables(Map<DebeziumTable<?, ?>, ZStream<?>> rows) {
            this.rows = rows;
        }

        /**
         * Returns one table's rows, from which to build views.
         *
         * @param <V> the type of the table's rows
         * @param table the very object that was given to {@code add}
         * @return a collection that, after each step, is the table after some commit
         * @throws IllegalArgumentException if that object was not added
         */
        @SuppressWarnings("unchecked") // Each table is stored with the stream of its own rows.
        public <V> ZStream<V> rows(DebeziumTable<?, V> table) {
            ZStream<?> stream = rows.get(table);
            if (stream == null) {
                throw new IllegalArgumentException("That table is not the object that was given to add(table)");
            }
            return (ZStream<V>) stream;
        }
    }
}

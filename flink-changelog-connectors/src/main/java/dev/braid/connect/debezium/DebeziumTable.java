package dev.braid.connect.debezium;

import static dev.braid.connect.debezium.internal.DescriptionParts.binding;
import static dev.braid.connect.debezium.internal.DescriptionParts.diverts;
import static dev.braid.connect.debezium.internal.DescriptionParts.drops;
import static dev.braid.connect.debezium.internal.DescriptionParts.spec;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.RowTime;
import dev.braid.connect.debezium.internal.ChangeEventDecoder;
import dev.braid.connect.debezium.internal.ColumnEncoding;
import dev.braid.connect.debezium.internal.Description;
import dev.braid.connect.debezium.internal.DescriptionParts;
import dev.braid.connect.debezium.internal.Gaps;
import dev.braid.connect.debezium.internal.RowLifetime;
import dev.braid.connect.debezium.spi.Binding;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.ChangeOrder;
import dev.braid.connect.debezium.spi.Dump;
import dev.braid.connect.debezium.spi.SchemaCheck;
import dev.braid.connect.debezium.spi.TableSpec;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileRows;
import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaRows;
import dev.braid.connect.spi.RecordBinder;
import dev.braid.engine.report.Claims;
import dev.braid.table.Change;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Describes how to read one database table from Debezium's change events, with or without schemas, whole or flattened.
 * Start with {@link #of(String, Class, Class)}, and end with {@link #read(StreamExecutionEnvironment, String,
 * KafkaCluster)} for Kafka or {@link #readDump} for a file. It is immutable: each setting returns a new one.
 *
 * <pre>{@code
 * ChangelogTable<Integer, Order> orders = DebeziumTable.of("shop.public.orders", Integer.class, Order.class)
 *         .column("amount", "decimal(10,2)")
 *         .readDump(env, "orders-in", dump)
 *         .table()
 *         .keepForever()
 *         .uid("orders");
 * }</pre>
 *
 * <p>It decodes decimals and times, drops the records that a restarted connector sends again, and fills in the large
 * columns that Debezium leaves out of an update.
 *
 * @param <K> the type of its primary key
 * @param <V> the type of its rows
 */
public final class DebeziumTable<K, V> extends Description<K, V> {
    /**
     * The field of a row that names the columns whose values Debezium left out and no earlier change gave. Those
     * columns are null. A record gets it in a component {@code List<String> unavailable}.
     */
    public static final String UNAVAILABLE = Gaps.FIELD;

    private static final long serialVersionUID = 1L;

    private DebeziumTable(TableSpec spec, Binding<K, V> binding, boolean diverts, boolean drops) {
        super(spec, binding, diverts, drops);
    }

    /**
     * Describes a table whose keys and rows are JSON objects. Decimals are numbers, and dates and times are ISO-8601
     * text, if the records have schemas or the {@linkplain #column columns are declared}.
     *
     * @param topic the topic of the table's change events, such as {@code shop.public.orders}
     * @return the table's description
     * @throws IllegalArgumentException if the topic is blank
     */
    public static DebeziumTable<JsonRecord, JsonRecord> of(String topic) {
        return of(topic, JsonRecord.class, JsonRecord.class);
    }

    /**
     * Describes a table whose rows are Java records, in which a component {@code customerId} takes the column
     * {@code customer_id}. Other columns are left out.
     *
     * @param <K> the type of the primary key
     * @param <V> the type of the rows
     * @param topic the topic of the table's change events, such as {@code shop.public.orders}
     * @param keyClass a public record, {@link JsonRecord}, or for a key of one column a class such as Integer or String
     * @param rowClass a public record, or {@code JsonRecord}
     * @return the table's description
     * @throws IllegalArgumentException if the topic is blank, a class is none of these, or no column can fill a
     *     component of its type
     */
    public static <K, V> DebeziumTable<K, V> of(String topic, Class<K> keyClass, Class<V> rowClass) {
        if (!rowClass.isRecord() && rowClass != JsonRecord.class) {
            throw new IllegalArgumentException(
                    rowClass.getName() + " is not a record; make it one, or use of(topic).map(..)");
        }
        Binding<K, V> binding = new Binding<>(
                RecordBinder.typeOf(keyClass),
                Binding.to(keyClass),
                RecordBinder.typeOf(rowClass),
                Binding.to(rowClass));
        TableSpec spec = TableSpec.of(topic, rowClass.isRecord() ? new RecordBinder<>(rowClass).components() : null);
        for (Class<?> type : List.of(keyClass, rowClass)) {
            for (RecordComponent part : type.isRecord() ? type.getRecordComponents() : new RecordComponent[0]) {
                spec = spec.withType(part.getName(), ColumnEncoding.ofJavaType(part.getType()));
            }
        }
        return new DebeziumTable<>(spec, binding, false, false);
    }

    /**
     * Turns the table's keys and rows into other types. A record for which a function throws or gives null is
     * unreadable. Neither function is opened as a rich function, and each may be called more than once for a record.
     *
     * @param <L> the type of the new keys
     * @param <W> the type of the new rows
     * @param keyType the Flink type of the new keys
     * @param key makes a new key, which must differ for different keys
     * @param rowType the Flink type of the new rows
     * @param row makes a new row
     * @return a new description with these types
     */
    public <L, W> DebeziumTable<L, W> map(
            TypeInformation<L> keyType, MapFunction<K, L> key, TypeInformation<W> rowType, MapFunction<V, W> row) {
        MapFunction<JsonRecord, K> keys = binding(this).keys();
        MapFunction<JsonRecord, V> rows = binding(this).rows();
        Binding<L, W> mapped =
                new Binding<>(keyType, json -> key.map(keys.map(json)), rowType, json -> row.map(rows.map(json)));
        return new DebeziumTable<>(spec(this), mapped, diverts(this), drops(this));
    }

    /**
     * Names the columns of the primary key, which is needed where records have no key, as in a dump of bare change
     * events. By default a record's own key is taken as it is. With this call, a record whose key has other columns is
     * unreadable.
     *
     * @param columns the key's columns, in any letter case
     * @return a new description with this key
     */
    public DebeziumTable<K, V> key(String... columns) {
        return with(spec(this).withKey(List.of(columns)));
    }

    /**
     * Declares a column's type as the database does, so that a record without a schema can be decoded. Such a record
     * has a decimal as base64 and a time as a bare number. By default the class of a record's component declares the
     * type, but no scale or precision. A record's own schema outranks the declaration.
     *
     * @param name the column's name, in any letter case and with or without its underscores
     * @param sqlType such as {@code decimal(10,2)}, {@code date}, {@code time(6)} or {@code timestamp(3)}. Types that
     *     JSON holds as they are change nothing
     * @return a new description with this declaration
     * @throws IllegalArgumentException if a type of decimal, date or time is malformed
     */
    public DebeziumTable<K, V> column(String name, String sqlType) {
        return with(spec(this).withType(name, ColumnEncoding.ofSqlType(sqlType)));
    }

    /**
     * Names columns that the database's table may lack, such as one that is still to be added. They are null until
     * records have them. By default, a component or declared column that the table's schema lacks stops the job when it
     * first starts.
     *
     * @param columns the columns' names
     * @return a new description in which these are optional too
     */
    public DebeziumTable<K, V> optionalColumns(String... columns) {
        return with(spec(this).withOptional(List.of(columns)));
    }

    /**
     * Names the only columns that Debezium may leave out of an update because they are large and did not change. Their
     * values are kept in state to fill in later rows. By default every long value is kept.
     *
     * <p>PostgreSQL's connector writes null for some large arrays that did not change. In a column that is named here
     * such a null keeps the value, and in any other it clears it. Without this call it stops the job.
     *
     * @param columns the columns' names. Name none for MySQL or under {@code REPLICA IDENTITY FULL}, which saves that
     *     state
     * @return a new description with this setting
     */
    public DebeziumTable<K, V> largeColumns(String... columns) {
        return with(spec(this).withLarge(List.of(columns)));
    }

    /**
     * Sets the text that the connector writes in place of a large value that it has left out. The default is
     * Debezium's, {@code __debezium_unavailable_value}.
     *
     * @param text the connector's {@code unavailable.value.placeholder}
     * @return a new description with this setting
     * @throws IllegalArgumentException if the text is empty
     */
    public DebeziumTable<K, V> placeholder(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("the placeholder is empty, so it cannot be told from data");
        }
        return with(spec(this).withPlaceholder(text));
    }

    /**
     * Says that a later snapshot may hold only some of the table's rows, as a blocking snapshot with a condition does.
     * By default the rows that a later snapshot lacks are deleted, unless it is an incremental one.
     *
     * @return a new description with this setting
     */
    public DebeziumTable<K, V> partialSnapshots() {
        return with(spec(this).with(TableSpec.Trait.PARTIAL_SNAPSHOTS));
    }

    /**
     * Applies every record as it arrives, whatever its position in the database's log. A record that a restarted
     * connector sends again then shows its old row until the rest has followed. By default such repeats are dropped.
     * This is needed only after a move to a server with the same log's name, lower positions and a clock that is
     * behind.
     *
     * @return a new description with this setting
     */
    public DebeziumTable<K, V> ignorePositions() {
        return with(spec(this).withoutPositions());
    }

    /**
     * Takes an upsert's event time from its columns. The default is the time of its commit. A delete has no row, so it
     * keeps its commit's time, which then does not move the watermark. {@code DebeziumSteps}, which goes by
     * transactions, ignores this.
     *
     * @param time gives the time of a row's decoded columns, in epoch milliseconds. If it throws, the record is
     *     unreadable
     * @return a new description with this setting
     */
    public DebeziumTable<K, V> time(RowTime<JsonRecord> time) {
        return with(spec(this).withTime(time));
    }

    /**
     * Sends unreadable records to {@link DebeziumRows#rejected()}. Without this call, or if the job does not read that
     * stream, the first one stops the job, unless {@link #dropUnreadable} is called.
     *
     * @return a new description with this setting
     */
    public DebeziumTable<K, V> divertUnreadable() {
        return new DebeziumTable<>(spec(this), binding(this), true, drops(this));
    }

    /**
     * Lets the job go on past unreadable records, whose rows stay as they were until their next change. The metric
     * {@code braid.rowsRejected} counts them. By default the first one stops the job.
     *
     * @return a new description with this setting
     */
    public DebeziumTable<K, V> dropUnreadable() {
        return new DebeziumTable<>(spec(this), binding(this), diverts(this), true);
    }

    /**
     * Adds a source that reads this table's topic from a dump, which is a file of Kafka's records. A line is an object
     * with {@code topic}, {@code key}, {@code value} and {@code headers}, what {@code kcat -J} prints, or a bare change
     * event. Lines of other topics are skipped. For a lookup join, the table has loaded when the file ends.
     *
     * @param env the job
     * @param uid starts the uid of each operator that this adds
     * @param path a JSON Lines file, gzipped or not, or a folder of them. It is looked through now
     * @return the table's rows and changes
     * @throws InputException if the file is missing or cannot be read, or has records and none of this topic
     * @throws dev.braid.common.JobStoppedException if its records have schemas, and none of those has a declared column
     *     that is not {@linkplain #optionalColumns optional}
     */
    public DebeziumRows<K, V> readDump(StreamExecutionEnvironment env, String uid, String path) {
        Dump.requireTopics(path, List.of(spec(this).topic()));
        SchemaCheck.ofDump(path, spec(this));
        FileInput<Dump.Line> input = Dump.input(path, spec(this), binding(this)).name(uid);
        if (drops(this)) {
            input.dropUnreadable();
        }
        FileRows file = FileRows.read(env, uid + "-dump", diverts(this) ? input.divertUnreadable() : input);
        return stream(Dump.events(file.rows(input), uid), diverts(this) ? file.rejected() : null, uid);
    }

    /**
     * Adds a source that reads this table's topic from Kafka, from its first record. For a lookup join, the table has
     * loaded at the end offsets of the job's first start. Kafka is first contacted when the job starts.
     *
     * @param env the job
     * @param uid starts the uid of each operator that this adds
     * @param kafka where the topic is, and its schema registry if the connector uses one
     * @return the table's rows and changes
     */
    public DebeziumRows<K, V> read(StreamExecutionEnvironment env, String uid, KafkaCluster kafka) {
        return read(env, uid, kafka, input -> {});
    }

    /**
     * Adds a source that reads this table's topic from Kafka, with further settings for the input. For a lookup join,
     * the table has loaded at the end offsets of the job's first start. Kafka is first contacted when the job starts.
     *
     * @param env the job
     * @param uid starts the uid of each operator that this adds
     * @param kafka where the topic is, and its schema registry if the connector uses one
     * @param settings changes the input before it is read, as in {@code input -> input.quietPeriod(period)}
     * @return the table's rows and changes
     * @throws IllegalStateException if the settings call {@code time}, {@code alignWith} or {@code loadAsSnapshot},
     *     none of which suits this input
     */
    public DebeziumRows<K, V> read(
            StreamExecutionEnvironment env, String uid, KafkaCluster kafka, Consumer<KafkaInput<?>> settings) {
        ChangeEventDecoder decoder = new ChangeEventDecoder(kafka, spec(this), binding(this));
        KafkaInput<ChangeEvent> input = KafkaInput.decoded(
                        kafka, List.of(spec(this).topic()), decoder, ChangeEvent.TYPE)
                .loadFirst()
                .uid(uid + "-kafka");
        settings.accept(drops(this) ? input.dropUnreadable() : input);
        if (!diverts(this)) {
            return stream(input.read(env).rows(), null, uid);
        }
        KafkaRows<ChangeEvent> topic = input.divertUnreadable().read(env);
        DataStream<JsonRecord> rejected =
                Claims.mapIfRead(topic.rejected(), uid + "-rejected", DeadLetter::toJson, JsonRecord.TYPE);
        return stream(topic.rows(), rejected, uid);
    }

    private DebeziumRows<K, V> stream(
            DataStream<ChangeEvent> events, @Nullable DataStream<JsonRecord> rejected, String uid) {
        RowLifetime lifetime = new RowLifetime();
        DataStream<ChangeEvent> ordered = ChangeOrder.forTable(events, spec(this), lifetime, uid);
        return DescriptionParts.rows(this, ordered, rejected, lifetime, uid);
    }

    /**
     * For Braid's own use.
     *
     * @hidden
     */
    @Override
    @SuppressWarnings("InvalidBlockTag") // Javadoc knows the tag, and Error Prone does not.
    protected DebeziumRows<K, V> rows(
            DataStream<Change<K, V>> changes,
            @Nullable DataStream<JsonRecord> rejected,
            RowLifetime lifetime,
            String uid) {
        return new DebeziumRows<>(changes, rejected, lifetime, uid);
    }

    /**
     * For Braid's own use.
     *
     * @hidden
     */
    @Override
    @SuppressWarnings("InvalidBlockTag") // Javadoc knows the tag, and Error Prone does not.
    protected DebeziumTable<K, V> with(TableSpec spec) {
        return new DebeziumTable<>(spec, binding(this), diverts(this), drops(this));
    }
}

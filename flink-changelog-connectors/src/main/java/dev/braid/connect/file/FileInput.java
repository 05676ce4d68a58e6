package dev.braid.connect.file;

import dev.braid.common.Times;
import dev.braid.common.Wording;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.internal.Conversion;
import dev.braid.connect.file.internal.FileSurvey;
import dev.braid.connect.file.internal.Location;
import dev.braid.connect.file.internal.Request;
import dev.braid.connect.file.internal.RowPolicy;
import dev.braid.connect.file.internal.RowRouter;
import dev.braid.connect.file.internal.TextSettings;
import dev.braid.connect.spi.Names;
import dev.braid.connect.spi.RecordBinder;
import dev.braid.connect.spi.TimeReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Describes a delimited or JSON file, or a folder of them, to be read by {@link FileRows}. The format, separator,
 * compression and header are found from the contents.
 *
 * <pre>{@code
 * FileInput<Order> orders = FileInput.of(folder + "/orders.csv", Order.class).time("Placed At");
 * FileInput<Payment> payments = FileInput.of(folder + "/payments.jsonl", Payment.class).time("paid_at");
 * FileRows files = FileRows.read(env, "shop-files", orders, payments);
 * }</pre>
 *
 * <p>A path is local, a URI of one of Flink's file systems, or {@code classpath:/name} for a file in the job's jar. A
 * folder stands for every file under it, except names that start with a dot or an underscore.
 *
 * @param <T> the type that its rows become
 */
public final class FileInput<T> {
    private final String path;
    private final TypeInformation<T> type;
    private final Conversion<T> conversion;
    private final List<String> components;
    private final List<String> columns = new ArrayList<>();
    private final List<String> declared = new ArrayList<>();
    private String name;
    private Charset encoding = StandardCharsets.UTF_8;
    private @Nullable String timeColumn;
    private ZoneId zone = ZoneOffset.UTC;
    private TimeReader times = TimeReader.UNSTATED;
    private @Nullable Long disorder;
    private boolean divert;
    private boolean dropUnreadable;
    private boolean keepLate;
    private boolean dropLate;
    private boolean skipNulls;

    private FileInput(String path, TypeInformation<T> type, Conversion<T> conversion, List<String> components) {
        if (path.isBlank()) {
            throw new IllegalArgumentException("the path of an input is empty");
        }
        this.path = path;
        this.name = path;
        this.type = type;
        this.conversion = conversion;
        this.components = components;
        this.declared.addAll(components);
    }

    /**
     * Describes a file whose rows are read as they are written. The cells of a delimited file stay text.
     *
     * @param path a file or a folder: local, a URI, or {@code classpath:/name}
     * @return the input, to be given to {@link FileRows#read}
     * @throws IllegalArgumentException if the path is blank
     */
    public static FileInput<JsonRecord> of(String path) {
        return new FileInput<>(path, JsonRecord.TYPE, (row, times) -> row, List.of());
    }

    /**
     * Finds the file that an input or an output takes a path to mean. It does not check that the file exists.
     *
     * @param path a URI, or a local path
     * @return the URI as it is, or the local path made absolute, so that every process finds the same file
     */
    public static Path resolve(String path) {
        return Location.resolve(path);
    }

    /**
     * Describes a file whose rows fill a Java record. A component {@code flightId} is filled from {@code flightId},
     * {@code flight_id} or {@code Flight ID}. An empty cell is null, which makes the row unreadable if the component is
     * a primitive.
     *
     * @param <T> the record
     * @param path a file or a folder: local, a URI, or {@code classpath:/name}
     * @param type a public record. A component may be a String, a primitive number or boolean or its box, a BigDecimal,
     *     a byte[], an Instant, a LocalDate, LocalTime or LocalDateTime, an enum, a JsonRecord or a
     *     {@code List<String>}
     * @return the input, to be given to {@link FileRows#read}
     * @throws IllegalArgumentException if the path is blank, the record is not public, or a component has another type
     */
    public static <T extends Record> FileInput<T> of(String path, Class<T> type) {
        RecordBinder<T> binder = new RecordBinder<>(type);
        return new FileInput<>(path, RecordBinder.typeOf(type), binder::bind, binder.components());
    }

    /**
     * Describes a file whose rows a function of yours converts. To have its columns checked first, {@link #declare}
     * them.
     *
     * @param <T> the type of the converted rows
     * @param path a file or a folder: local, a URI, or {@code classpath:/name}
     * @param type the Flink type of the converted rows
     * @param mapper converts a row. If it throws or gives null, the row is unreadable. It is not opened as a rich
     *     function
     * @return the input, to be given to {@link FileRows#read}
     * @throws IllegalArgumentException if the path is blank
     */
    public static <T> FileInput<T> of(String path, TypeInformation<T> type, MapFunction<JsonRecord, T> mapper) {
        return new FileInput<>(path, type, (row, times) -> mapper.map(row), List.of());
    }

    /**
     * Sets what metrics and the reports of late and rejected rows call this input. The default is its path.
     *
     * @param name the name, such as {@code orders}
     * @return this input
     */
    public FileInput<T> name(String name) {
        this.name = name;
        return this;
    }

    /**
     * Sets the encoding of files that do not start with a byte-order mark. The default is UTF-8. A row with bytes that
     * do not fit the encoding is unreadable.
     *
     * @param charset its name, such as {@code windows-1252}
     * @return this input
     * @throws IllegalArgumentException if Java has no charset of this name
     */
    public FileInput<T> encoding(String charset) {
        try {
            this.encoding = Charset.forName(charset.strip());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "there is no encoding " + Names.quoted(charset)
                            + "; use a name such as UTF-8, windows-1252 or Shift_JIS",
                    e);
        }
        return this;
    }

    /**
     * Names the column of event time. By default an input has none, and is read whole before the others and before any
     * watermark, which suits a table to look rows up in.
     *
     * @param column the column's name in any letter case, or a path into JSON such as {@code order.placed_at}
     * @return this input
     */
    public FileInput<T> time(String column) {
        this.timeColumn = column;
        return this;
    }

    /**
     * Sets the zone of the times that state none. The default is UTC. A local time that a change of clocks skipped or
     * repeated makes its row unreadable.
     *
     * @param zone a region or a fixed offset
     * @return this input
     */
    public FileInput<T> timeZone(ZoneId zone) {
        this.zone = zone;
        return this;
    }

    /**
     * States how times are spelled, for a file that leaves that open, as one with only dates like {@code 01/02/2013}
     * does. By default the spelling is found from the time column's values.
     *
     * @param format {@code day-first}, {@code month-first}, {@code epoch-seconds}, {@code epoch-millis},
     *     {@code epoch-micros}, {@code epoch-nanos}, or a {@link java.time.format.DateTimeFormatter} pattern
     * @return this input
     * @throws IllegalArgumentException if the format is none of these
     */
    public FileInput<T> timeFormat(String format) {
        this.times = new TimeReader(ZoneOffset.UTC, format);
        return this;
    }

    /**
     * Sets how far a row may be behind an earlier row of its file without being late. By default each file is measured
     * before the job starts, so that no row is late. A late row stops the job, unless {@link FileRows#late()} is read
     * or the input has {@link #dropLate()} or {@link #keepLate()}.
     *
     * @param disorder the span in event time. The input also needs a {@link #time} column
     * @return this input
     * @throws IllegalArgumentException if it is negative
     */
    public FileInput<T> disorder(Duration disorder) {
        this.disorder = Times.nonNegativeMillis(disorder, "disorder");
        return this;
    }

    /**
     * Passes late rows on as well as reporting them in {@link FileRows#late()}, so that they stop nothing. This is for
     * the changes of a table, which would be wrong for ever without one. It also covers an outlier, a lone row far
     * ahead of the rows around it. The file is measured as well, so that such rows come ahead of the watermark and
     * every run agrees. By default they are not passed on.
     *
     * @return this input
     */
    public FileInput<T> keepLate() {
        this.keepLate = true;
        return this;
    }

    /**
     * Lets the job go on past late rows, which are left out and counted, though nothing reads {@link FileRows#late()}.
     * It also covers an outlier, a lone row far ahead of the rows around it. By default such a row stops the job.
     *
     * @return this input
     */
    public FileInput<T> dropLate() {
        this.dropLate = true;
        return this;
    }

    /**
     * Passes over a line that is {@code null}, which is how Kafka's console consumer prints a tombstone. It is for a
     * JSON file without a time column. By default such a line is an unreadable row.
     *
     * @return this input
     */
    public FileInput<T> skipNulls() {
        this.skipNulls = true;
        return this;
    }

    /**
     * Names columns that must exist, such as keys, so that {@link FileRows#read} refuses a file without them. They also
     * help to tell a header from a title above it. The time column and a record's components are required anyway.
     *
     * @param columns the columns' names, in any letter case
     * @return this input
     */
    public FileInput<T> require(String... columns) {
        this.columns.addAll(List.of(columns));
        return this;
    }

    /**
     * Names the columns that a mapper reads, so that its rows are prepared as a Java record's are. An empty cell is
     * then null, and a row that Kafka Connect has wrapped with a schema is read by that schema. By default a mapper
     * gets rows as they are written.
     *
     * @param columns the columns' names. A header must have them all. In JSON, one that no row has is named in a
     *     warning
     * @return this input
     */
    public FileInput<T> declare(String... columns) {
        this.declared.addAll(List.of(columns));
        return this;
    }

    /**
     * Sends unreadable rows to {@link FileRows#rejected()}. Without this call, or if nothing reads that stream, the
     * first one stops the job, unless {@link #dropUnreadable} is called.
     *
     * @return this input
     */
    public FileInput<T> divertUnreadable() {
        this.divert = true;
        return this;
    }

    /**
     * Lets the job go on past unreadable rows, which are left out and counted, though nothing reads
     * {@link FileRows#rejected()}. It also covers an outlier, a lone row far ahead of the rows around it. By default
     * such a row stops the job.
     *
     * @return this input
     */
    public FileInput<T> dropUnreadable() {
        this.dropUnreadable = true;
        return divertUnreadable();
    }

    RowRouter.Route<T> survey(int index, Wording wording) {
        if (disorder != null && timeColumn == null) {
            throw new IllegalArgumentException(name + " has a disorder but no time; name its column with time(..)");
        }
        TimeReader reader = times.in(zone).speaking(wording);
        TextSettings text = new TextSettings(encoding.name(), List.copyOf(declared), wording);
        RowPolicy policy = new RowPolicy(divert, dropUnreadable, keepLate, dropLate, skipNulls, wording);
        Request request =
                new Request(path, timeColumn, reader, List.copyOf(columns), components, disorder, text, policy);
        return new RowRouter.Route<>(FileSurvey.plan(name, request), reader, conversion, output(index));
    }

    String path() {
        return path;
    }

    OutputTag<T> output(int index) {
        return new OutputTag<>("rows-" + index, type);
    }
}

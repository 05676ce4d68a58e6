package dev.braid.view.sql.internal.plan.model;

import dev.braid.connect.file.FileInput;
import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.With;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a declared stream or table is read from: its checked {@code WITH} clause. It has a path, a topic or both.
 *
 * @param timeColumn the column of event time, or -1
 */
public record SourceClause(
        With with,
        @Nullable String path,
        @Nullable String topic,
        Format format,
        @Nullable String transactionTopic,
        int timeColumn,
        String timeFormat,
        @Nullable Long disorder) {
    public static final List<String> PROPERTIES = Stream.of(
                    List.of("PATH", "KAFKA_TOPIC", "ENCODING"),
                    RecordLayout.PROPERTIES,
                    TimeClause.PROPERTIES,
                    DebeziumClause.PROPERTIES,
                    RegistryClause.PROPERTIES)
            .flatMap(List::stream)
            .toList();

    public enum Format {
        JSON,
        DELIMITED,
        KAFKA,
        DEBEZIUM,
        AVRO,
        PROTOBUF,
        JSON_SR
    }

    public enum KeyFormat {
        KAFKA,
        JSON,
        DELIMITED,
        NONE,
        AVRO,
        PROTOBUF,
        JSON_SR
    }

    public static SourceClause of(Statement.Declare declared) {
        With with = declared.with();
        Position at = declared.name().at();
        for (String name : List.of("PATH", "KAFKA_TOPIC", "TRANSACTION_TOPIC")) {
            if (with.text(name, "absent").isBlank()) {
                throw with.refuse(name, name + " is empty");
            }
        }
        RecordLayout.check(with);
        boolean file = with.has("PATH");
        if (!file && !with.has("KAFKA_TOPIC")) {
            throw at.refuse("say where the rows are, with PATH or KAFKA_TOPIC");
        } else if (!file && !with.has("VALUE_FORMAT", "FORMAT")) {
            throw at.refuse(
                    "a topic needs a VALUE_FORMAT: JSON, DELIMITED, DEBEZIUM, KAFKA, AVRO, PROTOBUF or JSON_SR");
        }
        Format format = RecordLayout.valueFormat(with, "DEBEZIUM");
        if (declared.columns().isEmpty()) {
            throw at.refuse("list the columns; only AVRO, PROTOBUF, JSON_SR and DEBEZIUM have them in a registry");
        }
        if (format == Format.DEBEZIUM) {
            DebeziumClause.check(declared);
            refuseLayout(
                    with, "is not for Debezium's topics, which the connector creates and whose formats are detected");
        } else if (file) {
            checkFile(with, format);
        } else {
            DebeziumClause.refuseProperties(with);
            if (!declared.stream() && declared.key().isEmpty()) {
                throw at.refuse("a table on a topic needs a PRIMARY KEY; without one, use CREATE STREAM");
            } else if (!declared.stream()) {
                with.refuseAny(List.of("RETENTION_MS"), "is for a stream; a table's topic must keep every key's row");
            }
        }
        checkEncoding(with, file && format != Format.DEBEZIUM);
        TimeClause time =
                TimeClause.of(with, declared.columns(), declared.name().text());
        if (file && format != Format.DEBEZIUM && time.column() < 0 && with.has("DISORDER")) {
            throw with.refuse("DISORDER", "DISORDER needs the TIMESTAMP column that it is measured in");
        } else if (file && format == Format.DEBEZIUM) {
            with.refuseAny(List.of("DISORDER"), "is not for a dump, which is read whole; leave it out");
        }
        return new SourceClause(
                with,
                with.text("PATH"),
                with.text("KAFKA_TOPIC"),
                format,
                with.text("TRANSACTION_TOPIC"),
                time.column(),
                time.format(),
                time.disorder());
    }

    SourceClause withProperties(With others) {
        return new SourceClause(others, path, topic, format, transactionTopic, timeColumn, timeFormat, disorder);
    }

    /** The encoding of a file that has no byte-order mark. */
    public String encoding() {
        return with.text("ENCODING", "UTF-8");
    }

    /** Whether its records are laid out as a {@link RecordLayout} says. */
    public boolean isPlainTopic() {
        return path == null && format != Format.DEBEZIUM;
    }

    /** The error for a file that is not in the format that is stated. */
    public SqlException otherFileFormat() {
        return with.refuse(
                RecordLayout.formatProperty(with, "VALUE"),
                path + (format == Format.DELIMITED ? " is JSON, and not delimited" : " is delimited, and not JSON")
                        + "; leave the format out, and it is detected");
    }

    private static void checkFile(With with, Format format) {
        DebeziumClause.refuseProperties(with);
        if (format == Format.KAFKA) {
            throw with.refuse(RecordLayout.formatProperty(with, "VALUE"), "a file is JSON, DELIMITED or DEBEZIUM");
        }
        with.refuseAny(List.of("KAFKA_TOPIC"), "goes with a PATH only to pick from a Debezium dump; keep one of them");
        with.refuseAny(List.of("VALUE_DELIMITER"), "is for a topic; a file's delimiter is detected from its header");
        refuseLayout(with, "is for a topic, and not for a file; leave it out");
    }

    private static void refuseLayout(With with, String reason) {
        with.refuseAny(
                RecordLayout.PROPERTIES.stream()
                        .filter(name -> !name.equals(RecordLayout.formatProperty(with, "VALUE")))
                        .toList(),
                reason);
    }

    private static void checkEncoding(With with, boolean plainFile) {
        if (with.has("ENCODING") && !plainFile) {
            throw with.refuse(
                    "ENCODING", "ENCODING is for a delimited or JSON file; topics and Debezium's dumps are UTF-8");
        }
        try {
            FileInput.of("any").encoding(with.text("ENCODING", "UTF-8"));
        } catch (IllegalArgumentException e) {
            throw with.refuse("ENCODING", String.valueOf(e.getMessage()));
        }
    }
}

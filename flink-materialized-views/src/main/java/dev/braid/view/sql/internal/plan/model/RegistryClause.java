package dev.braid.view.sql.internal.plan.model;

import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.view.sql.internal.parse.With;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The part of a {@code WITH} clause that belongs to the formats of a schema registry. Its names are ksqlDB's. */
public final class RegistryClause {
    private static final String NULLS = "_PROTOBUF_NULLABLE_REPRESENTATION";

    public static final List<String> PROPERTIES = List.of(
            "VALUE_SCHEMA_ID",
            "KEY_SCHEMA_ID",
            "VALUE_SCHEMA_FULL_NAME",
            "KEY_SCHEMA_FULL_NAME",
            "VALUE" + NULLS,
            "KEY" + NULLS);

    private RegistryClause() {}

    /** The type of the keys' or the values' schema, or null if they are in another format. */
    public static @Nullable SchemaType type(With with, boolean key) {
        return switch (format(with, key)) {
            case "AVRO" -> SchemaType.AVRO;
            case "PROTOBUF" -> SchemaType.PROTOBUF;
            case "JSON_SR" -> SchemaType.JSON;
            default -> null;
        };
    }

    public static boolean isUsed(With with) {
        return type(with, true) != null || type(with, false) != null;
    }

    public static RegistryFormats.Subject subject(With with, String topic, boolean key) {
        String id = part(key) + "_SCHEMA_ID";
        if (!with.text(id, "1").matches("[1-9]\\d{0,8}")) {
            throw with.refuse(id, id + " must be the id of a schema, such as 7");
        }
        return new RegistryFormats.Subject(
                topic,
                key,
                with.has(id) ? Integer.valueOf(with.text(id, "")) : null,
                with.text(part(key) + "_SCHEMA_FULL_NAME"));
    }

    public static With withUsualNames(With with) {
        return with.renamed("VALUE_AVRO_SCHEMA_FULL_NAME", "VALUE_SCHEMA_FULL_NAME");
    }

    /** Both of Protobuf's ways to hold a null are read, and fields are written as {@code optional}. */
    public static void checkNulls(With with, boolean written) {
        for (boolean key : new boolean[] {true, false}) {
            String name = part(key) + NULLS;
            if (type(with, key) != SchemaType.PROTOBUF) {
                with.refuseAny(List.of(name), "needs " + part(key) + "_FORMAT='PROTOBUF'");
            } else if (with.choice(name, "OPTIONAL", "OPTIONAL", "WRAPPER").equals("WRAPPER") && written) {
                throw with.refuse(
                        name,
                        "fields are written as OPTIONAL; for wrappers, register a schema and give its " + part(key)
                                + "_SCHEMA_ID");
            }
        }
    }

    public static String format(With with, boolean key) {
        return with.text(part(key) + "_FORMAT", with.text("FORMAT", "")).toUpperCase(Locale.ROOT);
    }

    /** Refuses the properties of the keys or the values, which would have no effect for the reason given. */
    public static void refuseProperties(With with, boolean key, String reason) {
        for (String name : PROPERTIES) {
            if (name.startsWith(part(key) + "_SCHEMA") && with.has(name)) {
                throw with.refuse(name, name + " " + reason);
            }
        }
    }

    /** For a query's result. */
    public static void checkOutput(With with) {
        checkNulls(with, true);
        for (boolean key : new boolean[] {true, false}) {
            SchemaType type = type(with, key);
            String name = part(key) + "_SCHEMA_FULL_NAME";
            if (type == null) {
                refuseProperties(with, key, "needs the " + part(key) + "_FORMAT AVRO, PROTOBUF or JSON_SR");
            } else if (subject(with, "", key).id() != null && with.has(name) && type != SchemaType.PROTOBUF) {
                throw with.refuse(name, "the schema of that id already has a name; leave out " + name);
            }
        }
    }

    private static String part(boolean key) {
        return key ? "KEY" : "VALUE";
    }
}

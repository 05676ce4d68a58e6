package dev.braid.view.server.internal.http;

import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.query.Inquiry;
import dev.braid.view.server.internal.schema.JsonFields;
import dev.braid.view.server.internal.schema.ServedType;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.Catalog;
import dev.braid.view.server.internal.store.ServedView;
import dev.braid.view.server.internal.store.Version;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says what a server has, in the objects of ksqlDB's {@code /ksql}. Whatever keeps rows is a table there. */
final class Listings {
    private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d{1,9})(?:, (\\d{1,9}))?\\)");

    /** A view's topic holds JSON, in its keys too. */
    private static final String FORMAT = "JSON";

    private final Catalog catalog;
    private final Queries queries;
    private final AnswerStyle style;

    Listings(Catalog catalog, Queries queries, AnswerStyle style) {
        this.catalog = catalog;
        this.queries = queries;
        this.style = style;
    }

    /** Braid's own account of the views, for {@code /views}. */
    static JsonRecord views(Catalog catalog) throws InterruptedException {
        Map<String, JsonRecord> views = new LinkedHashMap<>();
        for (ServedView view : catalog.all()) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            try (Version version = view.await(0, 0)) {
                fields.put("ready", true);
                fields.put("step", version.step());
                fields.putAll(version.shape().toFullJson().fields());
            } catch (Refusal notReady) {
                fields.put("ready", false);
                fields.put("reason", notReady.getMessage());
            }
            views.put(view.name(), JsonRecord.of(fields));
        }
        return JsonRecord.of(views);
    }

    JsonRecord answer(Inquiry inquiry) throws InterruptedException {
        if (inquiry.subject() == Inquiry.Subject.VIEW) {
            JsonRecord description = describe(catalog.find(inquiry.view()), inquiry.extended());
            return entity("sourceDescription", inquiry, "sourceDescription", description, List.of());
        } else if (inquiry.subject() == Inquiry.Subject.QUERIES) {
            List<JsonRecord> running = new ArrayList<>();
            queries.running().forEach((id, sql) -> running.add(pushQuery(id, sql)));
            return entity("queries", inquiry, "queries", running, List.of());
        }
        boolean streams = inquiry.subject() == Inquiry.Subject.STREAMS;
        List<JsonRecord> sources = new ArrayList<>();
        List<JsonRecord> warnings = new ArrayList<>();
        for (ServedView view : catalog.all()) {
            try {
                if (isStream(view) == streams) {
                    sources.add(inquiry.described() ? describe(view, inquiry.extended()) : summary(view));
                }
            } catch (Refusal columnsUnknown) {
                warnings.add(JsonFields.record(Map.entry("message", String.valueOf(columnsUnknown.getMessage()))));
            }
        }
        String list = streams ? "streams" : "tables";
        return inquiry.described()
                ? entity("source_descriptions", inquiry, "sourceDescriptions", sources, warnings)
                : entity(list, inquiry, list, sources, warnings);
    }

    private static JsonRecord entity(
            String type, Inquiry inquiry, String field, Object content, List<JsonRecord> warnings) {
        return JsonFields.record(
                Map.entry("@type", type),
                Map.entry("statementText", Queries.excerpt(inquiry.text())),
                Map.entry(field, content),
                Map.entry("warnings", warnings));
    }

    private static JsonRecord pushQuery(String id, String sql) {
        return JsonFields.record(
                Map.entry("queryString", sql),
                Map.entry("sinks", List.of()),
                Map.entry("sinkKafkaTopics", List.of()),
                Map.entry("id", id),
                Map.entry("statusCount", JsonFields.record(Map.entry("RUNNING", 1))),
                Map.entry("queryType", "PUSH"),
                Map.entry("state", "RUNNING"));
    }

    /** Only a view that follows a topic can be without columns, and no topic holds a stream. */
    private static boolean isStream(ServedView view) {
        Shape shape = view.lastShape();
        return shape != null && shape.kind() == Shape.Kind.STREAM;
    }

    private JsonRecord summary(ServedView view) {
        Shape shape = view.lastShape();
        return JsonFields.record(
                Map.entry("type", isStream(view) ? "STREAM" : "TABLE"),
                Map.entry("name", style.name(view.name())),
                Map.entry("topic", view.topic()),
                Map.entry("keyFormat", FORMAT),
                Map.entry("valueFormat", FORMAT),
                Map.entry("isWindowed", shape != null && isWindowed(shape)));
    }

    private static boolean isWindowed(Shape shape) {
        return shape.key().stream()
                .anyMatch(column -> shape.columns().get(column).name().equalsIgnoreCase("WINDOWSTART"));
    }

    private JsonRecord describe(ServedView view, boolean extended) throws InterruptedException {
        Shape shape = view.lastShape();
        String status;
        try (Version version = view.await(0, 0)) {
            shape = version.shape();
            status = "step: " + version.step();
        } catch (Refusal notReady) {
            if (shape == null) {
                throw notReady;
            }
            status = String.valueOf(notReady.getMessage());
        }
        List<String> names = style.names(shape.names());
        List<JsonRecord> columns = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            columns.add(field(
                    names.get(i), shape.columns().get(i).type(), shape.key().contains(i)));
        }
        Map<String, @Nullable Object> source = new LinkedHashMap<>(summary(view).fields());
        source.remove("isWindowed");
        source.put("fields", columns);
        source.put("extended", extended);
        source.put("statistics", extended ? status : "");
        // A server knows nothing of the job behind a view, and ksqlDB's clients need these to be there.
        source.put("windowType", null);
        List.of("timestamp", "errorStats", "statement").forEach(name -> source.put(name, ""));
        List.of("partitions", "replication").forEach(name -> source.put(name, 0));
        List.of("readQueries", "writeQueries", "queryOffsetSummaries", "sourceConstraints")
                .forEach(name -> source.put(name, List.of()));
        List.of("clusterStatistics", "clusterErrorStats").forEach(name -> source.put(name, List.of()));
        return JsonRecord.of(source);
    }

    private JsonRecord field(String name, ServedType type, boolean key) {
        Map<String, Object> field = new LinkedHashMap<>();
        field.put("name", name);
        field.put("schema", schema(type));
        if (key) {
            field.put("type", "KEY");
        }
        return JsonRecord.of(field);
    }

    private JsonRecord schema(ServedType type) {
        List<ServedType.Member> members = style.members(type);
        Map<String, @Nullable Object> schema = new LinkedHashMap<>();
        schema.put("type", type.name().split("[^A-Z]", 2)[0]);
        schema.put("fields", null);
        schema.put("memberSchema", null);
        if (type.is(ServedType.STRUCT)) {
            List<String> names = style.names(type.fieldNames());
            List<JsonRecord> fields = new ArrayList<>();
            for (int i = 0; i < names.size(); i++) {
                fields.add(field(names.get(i), members.get(i).type(), false));
            }
            schema.put("fields", fields);
        } else if (!members.isEmpty()) {
            schema.put("memberSchema", schema(members.get(members.size() - 1).type()));
        }
        Matcher decimal = DECIMAL.matcher(type.isNested() ? "" : style.typeName(type));
        if (decimal.matches()) {
            schema.put(
                    "parameters",
                    JsonFields.record(
                            Map.entry("precision", Integer.parseInt(decimal.group(1))),
                            Map.entry("scale", decimal.group(2) == null ? 0 : Integer.parseInt(decimal.group(2)))));
        }
        return JsonRecord.of(schema);
    }
}

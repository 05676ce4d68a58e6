package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.model.RecordLayout;
import dev.braid.view.sql.internal.plan.model.RegistryClause;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.SourceClause.Format;
import dev.braid.view.sql.internal.plan.model.SourceClause.KeyFormat;
import dev.braid.view.sql.internal.plan.model.TimeClause;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code WITH} clause of a query's result: checks it, and adds what the result takes from its source. */
public final class OutputClause {
    private static final List<String> OF_THE_TOPIC = Stream.concat(
                    RecordLayout.PROPERTIES.stream(), RegistryClause.PROPERTIES.stream())
            .toList();

    private OutputClause() {}

    /** The topic that a created stream or view is written to. */
    public static String topic(Relation result) {
        return result.with().text("KAFKA_TOPIC", result.name().toUpperCase(Locale.ROOT));
    }

    /** Whether a view is written as upserts and tombstones, since its formats have no place for the marks of steps. */
    public static boolean isChangelog(Relation view) {
        return view.with().has(RecordLayout.WRAP)
                || Stream.of(true, false)
                        .anyMatch(
                                key -> !RegistryClause.format(view.with(), key).matches("|JSON"));
    }

    static Relation apply(Script script, Relation planned, Query query) {
        With with = RegistryClause.withUsualNames(planned.with());
        with.allowOnly(
                "a query's result",
                Stream.of(List.of("KAFKA_TOPIC"), OF_THE_TOPIC, TimeClause.PROPERTIES)
                        .flatMap(List::stream)
                        .toList());
        RecordLayout.check(with);
        if (with.text("KAFKA_TOPIC", "absent").isBlank()) {
            throw with.refuse("KAFKA_TOPIC", "KAFKA_TOPIC is empty");
        }
        Relation result = withTime(planned.with(with));
        if (!with.has("KAFKA_TOPIC") && !script.readsKafka(planned)) {
            RecordLayout.of(result);
            RegistryClause.checkOutput(with);
            with.refuseAny(
                    OF_THE_TOPIC,
                    "is for a result that is written to a topic, and " + planned.name()
                            + " reads none; give it a KAFKA_TOPIC, or leave this out");
            return result;
        }
        String prefix = script.settings().get(ScriptSettings.TOPIC_PREFIX);
        if (prefix != null) {
            result = result.with(with.orElse("KAFKA_TOPIC", prefix + topic(result), result.at()));
        }
        if (!query.partitionBy().isEmpty()) {
            result = result.with(result.with().orElse(RecordLayout.REKEYED, "", result.at()));
        }
        if (result.stream()) {
            result = inherit(result, leftmost(script, planned, query), script.settings());
            result = result.with(script.settings().withDefaultWrapping(result));
        } else {
            with.refuseAny(
                    List.of("RETENTION_MS"), "is for a stream; a view's topic is compacted, and keeps every row");
        }
        RecordLayout.of(result);
        RegistryClause.checkOutput(result.with());
        return result;
    }

    private static Relation withTime(Relation result) {
        With with = result.with();
        if (!result.stream()) {
            with.refuseAny(TimeClause.PROPERTIES, "is for a stream; a view has steps, and no event time");
        } else if (!with.has("TIMESTAMP")) {
            with.refuseAny(TimeClause.PROPERTIES, "on a result needs a TIMESTAMP column");
        } else if (result.columns()
                .get(result.time().column())
                .type()
                .kind()
                .name()
                .matches("DATE|TIMESTAMP")) {
            with.refuseAny(List.of("TIMESTAMP_FORMAT"), "is for text or a number, and this column is a time already");
        }
        return with.has("TIMESTAMP") ? result.asTimed() : result;
    }

    /** The first relation after FROM. The plan cannot tell, as its joins may be in another order. */
    private static @Nullable Relation leftmost(Script script, Relation result, Query query) {
        Set<String> read = Objects.requireNonNull(result.derived()).plan().reads();
        return query.names().stream()
                .dropWhile(name -> !name.upper().equals("FROM"))
                .map(name -> name.text().toLowerCase(Locale.ROOT))
                .filter(read::contains)
                .map(script::get)
                .filter(Relation::stream)
                .findFirst()
                .filter(source -> source.isOnTopic()
                        || (source.derived() != null && source.with().has("VALUE_FORMAT", "FORMAT")))
                .orElse(null);
    }

    /** A format that cannot hold the result's columns gives way to JSON, unless the statement itself names it. */
    private static Relation inherit(Relation result, @Nullable Relation source, ScriptSettings settings) {
        With with = result.with();
        Position at = result.at();
        if (result.key().isEmpty() && !with.text("KEY_FORMAT", "NONE").equalsIgnoreCase("NONE")) {
            throw with.refuse("KEY_FORMAT", result.name() + " has no key to format; give it one with PARTITION BY");
        }
        RecordLayout from = source == null ? null : RecordLayout.of(source);
        if (!with.has("FORMAT", "KEY_FORMAT")) {
            KeyFormat format = from != null && from.keyFormat() != KeyFormat.NONE
                    ? from.keyFormat()
                    : KeyFormat.valueOf(defaultOf(settings, ScriptSettings.KEY_FORMAT, "KAFKA"));
            with = with.orElse(
                    "KEY_FORMAT", RecordLayout.holds(format, result.keyColumns()) ? format.name() : "JSON", at);
        }
        KeyFormat keyFormat = RecordLayout.keyFormat(with, result);
        if (!with.has("FORMAT", "VALUE_FORMAT")) {
            Format format = from != null
                    ? from.valueFormat()
                    : Format.valueOf(defaultOf(settings, ScriptSettings.VALUE_FORMAT, "JSON"));
            boolean fits = format != Format.KAFKA
                    || RecordLayout.valuePlaces(result, keyFormat).size() == 1;
            with = with.orElse("VALUE_FORMAT", fits ? format.name() : "JSON", at);
        }
        if (from != null && keyFormat == KeyFormat.DELIMITED) {
            with = with.orElse("KEY_DELIMITER", String.valueOf(from.keyDelimiter()), at);
        }
        if (from != null && RecordLayout.valueFormat(with) == Format.DELIMITED) {
            with = with.orElse("VALUE_DELIMITER", String.valueOf(from.valueDelimiter()), at);
        }
        return result.with(with);
    }

    private static String defaultOf(ScriptSettings settings, String name, String otherwise) {
        return Objects.requireNonNullElse(settings.get(name), otherwise).toUpperCase(Locale.ROOT);
    }
}

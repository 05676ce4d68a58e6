package dev.braid.view.sql.internal.plan;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.view.sql.internal.code.ComputeErrors;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.Token;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.model.RecordLayout;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a script's {@code SET} statements have said so far. A name may start with {@code ksql.}, as in ksqlDB. */
public final class ScriptSettings {
    public static final String BROKERS = "bootstrap.servers";

    static final String OFFSETS = "auto.offset.reset";
    static final String KEY_FORMAT = "persistence.default.format.key";
    static final String VALUE_FORMAT = "persistence.default.format.value";
    private static final String WRAPPING = "persistence.wrap.single.values";
    static final String TOPIC_PREFIX = "output.topic.name.prefix";

    private static final String CACHE = "cache.max.bytes.buffering";
    private static final String FORMATS = "JSON|DELIMITED|KAFKA|AVRO|PROTOBUF|JSON_SR";

    /**
     * The values that a setting takes.
     *
     * @param later whether it holds only for the statements after it
     */
    private record Allowed(String pattern, String described, boolean later) {}

    private static final Map<String, Allowed> KNOWN = new TreeMap<>(Map.ofEntries(
            Map.entry(BROKERS, new Allowed(".*", "", false)),
            Map.entry(RegistryFormats.URL, new Allowed(".*", "", false)),
            Map.entry(OFFSETS, new Allowed("earliest|latest", "is 'earliest' or 'latest'", false)),
            Map.entry(ComputeErrors.SETTING, new Allowed("stop|null", "is 'stop' or 'null'", false)),
            Map.entry(CACHE, new Allowed("\\d+", "is a number of bytes", false)),
            Map.entry(KEY_FORMAT, new Allowed(FORMATS + "|NONE", "is a format, such as 'JSON'", true)),
            Map.entry(VALUE_FORMAT, new Allowed(FORMATS, "is a format, such as 'JSON'", true)),
            Map.entry(WRAPPING, new Allowed("true|false", "is 'true' or 'false'", true)),
            Map.entry(TOPIC_PREFIX, new Allowed("[\\w.-]*", "has only letters, digits, '.', '_' and '-'", true)),
            Map.entry(
                    "processing.guarantee",
                    new Allowed("exactly_once(_v2)?|at_least_once", "is 'exactly_once_v2' or 'at_least_once'", false)),
            Map.entry(
                    "query.pull.table.scan.enabled",
                    new Allowed("true", "can only be 'true'; the view server always allows scans", false)),
            Map.entry("create.or.replace.enabled", new Allowed("true", "can only be 'true'", false)),
            Map.entry(
                    "variable.substitution.enable", new Allowed("true", "can only be 'true'; write $${name}", false))));

    private static final Map<String, String> INSTEAD = Map.of(
            "commit.interval.ms", "results are committed at checkpoints, so use --checkpoint-every",
            "num.stream.threads", "use --parallelism",
            "sink.partitions", "give the result WITH (PARTITIONS=…)",
            "sink.replicas", "give the result WITH (REPLICAS=…)",
            "max.task.idle.ms", "joins wait by event time, so give the stream a DISORDER",
            "fail.on.deserialization.error", "an unreadable record stops the job, unless --rejects says where it goes");

    private final Subjects subjects;
    private final Map<String, Token> values = new HashMap<>();

    /** The settings that wait for a statement to hold for. */
    private final Map<String, Token> unused = new LinkedHashMap<>();

    /** Whether each stream that a query reads from a topic starts at its end. */
    private final Map<String, Boolean> startsAtEnd = new HashMap<>();

    private @Nullable Token latest;

    ScriptSettings(Subjects subjects) {
        this.subjects = subjects;
    }

    public @Nullable String get(String name) {
        Token value = values.get(name);
        return value == null ? null : value.text();
    }

    /** Whether the script wants every change of a view, where ksqlDB's cache would let it merge some. */
    public boolean wantsEveryChange() {
        return Objects.requireNonNullElse(get(CACHE), "").matches("0+");
    }

    /** Whether a stream's topic is first read from its end. One that no query reads follows the last setting. */
    public boolean startsAtEnd(Relation stream) {
        return stream.stream() && startsAtEnd.getOrDefault(stream.id(), isLatest());
    }

    /** The clause, in which this property has the setting's value unless it has one of its own. */
    With applyTo(With with, String property, String setting) {
        Token value = values.get(setting);
        return value == null ? with : with.orElse(property, value.text(), value.at());
    }

    /** The relation's clause, with the script's choice of wrapping if that applies to it. */
    With withDefaultWrapping(Relation relation) {
        return RecordLayout.of(relation).mayWrapOrNot()
                ? applyTo(relation.with(), RecordLayout.WRAP, WRAPPING)
                : relation.with();
    }

    void set(Statement.Setting setting) {
        String name = name(setting.name());
        String value = setting.value().text();
        Allowed allowed = Objects.requireNonNull(KNOWN.get(name));
        if (!value.matches("(?is)" + allowed.pattern)) {
            throw setting.value().at().refuse(name + " " + allowed.described);
        }
        try {
            if (name.equals(BROKERS)) {
                KafkaCluster.at(value);
            } else if (name.equals(RegistryFormats.URL)) {
                subjects.setAddress(value);
            }
        } catch (IllegalArgumentException wrong) {
            throw setting.value().at().refuse(String.valueOf(wrong.getMessage()), wrong);
        }
        if (holdsForAll(name) && !Objects.requireNonNullElse(get(name), value).equals(value)) {
            throw setting.name().at().refuse("a script has one " + name + ", and it is set already");
        }
        values.put(name, setting.value());
        if (allowed.later || (name.equals(ComputeErrors.SETTING) && value.equalsIgnoreCase("null"))) {
            unused.put(name, setting.name());
        } else if (name.equals(OFFSETS) && isLatest()) {
            latest = setting.name();
        }
    }

    void unset(Token written) {
        String name = name(written);
        if (holdsForAll(name)) {
            throw written.at().refuse(name + " holds for the whole script; remove its SET");
        }
        values.remove(name);
    }

    /** Notes a statement that the settings so far hold for, and the relations that its query reads. */
    void heldFor(Relation relation, List<Relation> inputs) {
        unused.keySet().removeIf(name -> relation.derived() != null || !name.equals(ComputeErrors.SETTING));
        for (Relation input : inputs) {
            if (isTopicStream(input) && startsAtEnd.computeIfAbsent(input.id(), id -> isLatest()) != isLatest()) {
                throw relation.at()
                        .refuse("an earlier query reads " + input.name() + " with another " + OFFSETS + ", and a"
                                + " stream is read once for all queries; declare it again under another name");
            }
        }
    }

    /** Refuses a setting that has come to nothing by the end of the script. */
    void requireEffect(List<Relation> relations) {
        unused.forEach((name, token) -> {
            String what = name.equals(ComputeErrors.SETTING) ? "queries" : "statements";
            throw token.at().refuse(name + " holds for the " + what + " after it, and none follows");
        });
        boolean queried = relations.stream().anyMatch(each -> each.derived() != null);
        if (latest != null
                && (queried
                        ? !startsAtEnd.containsValue(true)
                        : relations.stream().noneMatch(each -> isTopicStream(each) && startsAtEnd(each)))) {
            throw latest.at()
                    .refuse(OFFSETS + " holds for the streams on topics that the queries after it read, and there is"
                            + " none; tables and files are always read whole");
        }
    }

    private static boolean holdsForAll(String name) {
        return name.equals(BROKERS) || name.equals(RegistryFormats.URL);
    }

    private static boolean isTopicStream(Relation relation) {
        return relation.stream() && relation.isOnTopic();
    }

    private boolean isLatest() {
        return "latest".equalsIgnoreCase(get(OFFSETS));
    }

    private static String name(Token written) {
        String name = written.text()
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^ksql\\.(?:streams\\.)?(?:consumer\\.)?", "")
                .replace("statestore.cache.max.bytes", CACHE);
        if (!KNOWN.containsKey(name)) {
            throw written.at()
                    .refuse("there is no setting " + name + "; "
                            + INSTEAD.getOrDefault(name, "there are " + String.join(", ", KNOWN.keySet())));
        }
        return name;
    }
}

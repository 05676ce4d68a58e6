package dev.braid.view.server.internal.http;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.ColumnTimes;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.Names;
import dev.braid.view.server.internal.schema.Domain;
import dev.braid.view.server.internal.schema.ServedType;
import dev.braid.view.server.internal.schema.ServedType.Member;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How an answer spells names, types and values. */
public enum AnswerStyle {
    /** As the job wrote them, which is also how the view's topic holds them. */
    BRAID,
    /** As ksqlDB would, for programs that were written against it. */
    KSQLDB;

    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[A-Za-z_][A-Za-z0-9_@]*");
    private static final ServedType STRING = ServedType.named("STRING");

    /** Spells the cells of one type. */
    interface Speller {
        Object spell(Object cell);

        default @Nullable Object orNull(@Nullable Object cell) {
            return cell == null ? null : spell(cell);
        }
    }

    /** ksqlDB has a name in capitals unless it was quoted. One that needs quotes, or would meet another, was. */
    List<String> names(List<String> names) {
        if (this == BRAID) {
            return names;
        }
        Map<String, Boolean> shared = new HashMap<>();
        names.stream().distinct().forEach(name -> shared.merge(capitals(name), false, (one, other) -> true));
        return names.stream()
                .map(name -> shared.getOrDefault(capitals(name), false) ? name : capitals(name))
                .toList();
    }

    String name(String name) {
        return this == BRAID ? name : capitals(name);
    }

    private static String capitals(String name) {
        return NEEDS_NO_QUOTES.matcher(name).matches() ? name.toUpperCase(Locale.ROOT) : name;
    }

    /** ksqlDB's clients parse a type, and fail on one that leaves out its members or its precision. */
    String typeName(ServedType type) {
        if (this == BRAID) {
            return type.toString();
        }
        List<String> members = new ArrayList<>();
        List<String> names = names(type.fieldNames());
        List<Member> known = members(type);
        for (int i = 0; i < known.size(); i++) {
            String name = type.is(ServedType.STRUCT) ? ServedType.quote(names.get(i)) + " " : "";
            members.add(name + typeName(known.get(i).type()));
        }
        if (type.isNested()) {
            return type.name() + "<" + (members.isEmpty() ? " " : String.join(", ", members)) + ">";
        } else if (type.is("DECIMAL")) {
            return "DECIMAL(" + ColumnType.MAX_PRECISION + ", " + ColumnType.MAX_SCALE + ")";
        }
        return type.name().replaceFirst("^(DECIMAL\\(\\d+)\\)", "$1, 0)");
    }

    /** Elements of no declared type are said to be text. */
    List<Member> members(ServedType type) {
        if (this == BRAID || !type.members().isEmpty()) {
            return type.members();
        } else if (type.is(ServedType.ARRAY)) {
            return ServedType.array(STRING).members();
        }
        return type.is(ServedType.MAP) ? ServedType.map(STRING, STRING).members() : List.of();
    }

    Speller speller(ServedType type) {
        if (this == BRAID) {
            return cell -> cell;
        } else if (type.members().isEmpty()) {
            return cell -> cell instanceof String text ? scalar(text, type.domain()) : cell;
        } else if (type.is(ServedType.STRUCT)) {
            return structSpeller(type);
        }
        Speller element = speller(type.element());
        return cell -> {
            if (cell instanceof List<?> elements) {
                List<@Nullable Object> spelled = new ArrayList<>(elements.size());
                elements.forEach(each -> spelled.add(element.orNull(each)));
                return spelled;
            } else if (cell instanceof JsonRecord map) {
                Map<String, @Nullable Object> spelled = new LinkedHashMap<>();
                map.fields()
                        .forEach((key, value) ->
                                spelled.put(scalar(key, type.key().domain()), element.orNull(value)));
                return JsonRecord.of(spelled);
            }
            return cell;
        };
    }

    private Speller structSpeller(ServedType type) {
        List<String> declared = type.fieldNames();
        List<String> names = names(declared);
        List<Speller> fields =
                type.members().stream().map(field -> speller(field.type())).toList();
        return cell -> {
            if (!(cell instanceof JsonRecord struct)) {
                return cell;
            }
            Map<String, @Nullable Object> spelled = new LinkedHashMap<>();
            IntStream.range(0, names.size()).forEach(i -> {
                String found = Names.find(struct.fields().keySet(), declared.get(i));
                spelled.put(
                        names.get(i),
                        found == null
                                ? null
                                : fields.get(i).orNull(struct.fields().get(found)));
            });
            return JsonRecord.of(spelled);
        };
    }

    /** Text that is no time of ksqlDB's, such as PostgreSQL's infinity, stays as it is. */
    private static String scalar(String text, Domain domain) {
        try {
            if (domain == Domain.TIMESTAMP && !text.endsWith("infinity")) {
                return ColumnTimes.KSQLDB_TIMESTAMP.format(domain.instant(text));
            }
            return domain == Domain.TIME
                    ? LocalTime.parse(String.valueOf(domain.canonical(text))).toString()
                    : text;
        } catch (IllegalArgumentException noTime) {
            return text;
        }
    }
}

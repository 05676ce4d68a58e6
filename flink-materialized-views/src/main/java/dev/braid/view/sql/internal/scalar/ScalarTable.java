package dev.braid.view.sql.internal.scalar;

import static dev.braid.view.sql.internal.scalar.ScalarForm.standard;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Every scalar function that a query may call. The manual's list is made from it, and any other is refused. */
public final class ScalarTable {
    /** A heading of the manual, and the forms under it. */
    public record Group(String title, List<ScalarForm> forms) {}

    private static final List<ScalarForm> CHOICES = List.of(
            standard("CAST(value AS type)", "In another type, also written `value::type`"),
            standard("COALESCE(value, …)", "The first that is not null"),
            standard("GREATEST(value, …)", "The greatest that is not null"),
            standard("IF(condition, then, otherwise)", "One or the other, as `CASE` would choose"),
            standard("IFNULL(value, otherwise)", "The same as `COALESCE`"),
            standard("LEAST(value, …)", "The least that is not null"),
            standard("NULLIF(value, other)", "Null if the two are equal, and else the first"),
            standard("TYPEOF(CAST(value AS VARIANT))", "The name of a scalar's type"));

    public static final List<Group> GROUPS = List.of(
            new Group("Nulls, choices and types", CHOICES),
            new Group("Numbers", NumberScalars.FORMS),
            new Group("Text", TextScalars.FORMS),
            new Group("Regular expressions", RegexScalars.FORMS),
            new Group("Dates and times", TimeScalars.FORMS),
            new Group("Arrays and maps", CollectionScalars.FORMS),
            new Group("JSON", JsonScalars.FORMS),
            new Group("Bytes", BytesScalars.FORMS),
            new Group("URLs", UrlScalars.FORMS));

    private static final Map<String, List<ScalarForm>> BY_NAME =
            GROUPS.stream().flatMap(group -> group.forms.stream()).collect(Collectors.groupingBy(ScalarForm::name));

    private ScalarTable() {}

    /** The forms of the function with this name in capitals, in the order in which they are tried. */
    public static List<ScalarForm> forms(String name) {
        return BY_NAME.getOrDefault(name, List.of());
    }

    public static Set<String> names() {
        return Collections.unmodifiableSet(BY_NAME.keySet());
    }

    /** A parameter's name says what it holds. Returns what the text is there, or throws if it cannot be that. */
    static Object checkLiteral(String parameter, String text) {
        return switch (parameter) {
            case "pattern" -> Patterns.java(text);
            case "format" -> TimeFormats.formatter(text, false);
            case "zone", "toZone" -> TimeFormats.zone(text);
            case "unit" -> TimeScalars.unit(text);
            case "encoding", "toEncoding" -> BytesScalars.Encoding.named(text);
            case "order" -> BytesScalars.order(text);
            case "direction" -> CollectionScalars.order(text);
            case "measure" -> NumberScalars.radius(text);
            default -> text;
        };
    }
}

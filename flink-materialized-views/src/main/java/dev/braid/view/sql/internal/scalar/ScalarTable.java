package dev.braid.view.sql.internal.scalar;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Every scalar function that a query may call. The manual's list is made from it, and any other is refused. */
public final class ScalarTable {
    /** A heading of the manual, and the forms under it. */
    public record Group(String title, List<ScalarForm> forms) {}

    public static final List<Group> GROUPS = List.of(new Group("Arrays and maps", CollectionScalars.FORMS));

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

    /** A parameter's name says what it holds. */
    static void checkLiteral(String parameter, String text) {}
}

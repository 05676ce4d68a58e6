package dev.braid.view.sql.internal.code;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.connect.spi.Names;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.UserFunction;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.scalar.ScalarArguments;
import dev.braid.view.sql.internal.scalar.ScalarForm;
import dev.braid.view.sql.internal.scalar.TypeRules;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** The functions that a program has registered for its script. */
public final class RegisteredFunctions {
    public static final RegisteredFunctions NONE = new RegisteredFunctions(Map.of());

    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");

    /** By name in capitals. */
    private final Map<String, ScalarForm> forms;

    private RegisteredFunctions(Map<String, ScalarForm> forms) {
        this.forms = Map.copyOf(forms);
    }

    /**
     * These and one more.
     *
     * @throws IllegalArgumentException if its name is taken or is no word, or if it is not serializable
     */
    public RegisteredFunctions with(String name, List<ColumnType> types, ColumnType result, UserFunction function) {
        String upper = name.toUpperCase(Locale.ROOT);
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "a function's name has letters, digits and _, and not " + Names.quoted(name));
        } else if (forms.containsKey(upper)) {
            throw new IllegalArgumentException(
                    "a function " + name + " is already registered; give this one another name");
        }
        try {
            InstantiationUtil.serializeObject(function);
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "the function " + name
                            + " is sent to the cluster, so it and all that it holds must be serializable: " + e,
                    e);
        }
        Map<String, ScalarForm> more = new HashMap<>(forms);
        more.put(upper, ScalarForm.declared(upper, types, result, new Checked(function, result)));
        return new RegisteredFunctions(more);
    }

    /** In capitals. */
    public Set<String> names() {
        return forms.keySet();
    }

    /** Null if none has this name in capitals. */
    public @Nullable ScalarOperator operator(String name) {
        ScalarForm form = forms.get(name);
        return form == null ? null : ScalarOperator.declared(form);
    }

    /** A value of the wrong class would be stored, and fail in some later operator. */
    private record Checked(UserFunction function, ColumnType result) implements ScalarForm.Body {
        @Override
        public @Nullable Object apply(ScalarArguments arguments) {
            Object value;
            try {
                value = function.apply(SqlRow.of(arguments.all().toArray()));
            } catch (Exception e) {
                if (e instanceof InterruptedException) {
                    Thread.currentThread().interrupt();
                }
                throw new InputException(e.toString(), e);
            }
            return normal(value, result);
        }

        /** A copy in the one form that rows hold. */
        private static @Nullable Object normal(@Nullable Object value, ColumnType type) {
            if (value == null) {
                return null;
            } else if (value instanceof List<?> elements && type.kind() == Kind.ARRAY) {
                return elements.stream()
                        .<@Nullable Object>map(element -> normal(element, type.element()))
                        .toList();
            } else if (value instanceof Map<?, ?> entries && type.kind() == Kind.MAP) {
                Map<@Nullable Object, @Nullable Object> map = NestedValues.newMap();
                entries.forEach((key, entry) -> map.put(normal(key, type.key()), normal(entry, type.element())));
                return map;
            } else if (value instanceof SqlRow struct
                    && type.kind() == Kind.STRUCT
                    && struct.size() == type.members().size()) {
                return SqlRow.of(IntStream.range(0, struct.size())
                        .mapToObj(
                                i -> normal(struct.get(i), type.members().get(i).type()))
                        .toArray());
            }
            ColumnType given = value instanceof LocalDateTime ? null : ColumnType.of(value.getClass());
            if (given == null || !TypeRules.isAssignable(given, type)) {
                throw new InputException("it gave "
                        + (value instanceof SqlRow row
                                ? "a row of " + row.size() + " values"
                                : "a " + value.getClass().getName())
                        + " where " + type + " is declared");
            }
            return Values.cast(value instanceof byte[] bytes ? bytes.clone() : value, type);
        }
    }
}

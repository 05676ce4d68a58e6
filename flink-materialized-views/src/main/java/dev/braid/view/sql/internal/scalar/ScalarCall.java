package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.Values;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A form of a function, bound to the types of one call's arguments. It travels with the program. */
public final class ScalarCall implements Serializable {
    private static final long serialVersionUID = 1L;

    private final transient ScalarForm form;
    private final ScalarForm.Body body;
    private final boolean takesNulls;
    private final ColumnType[] given;
    private final ColumnType[] wanted;
    private final boolean[] converted;
    private final ColumnType result;

    ScalarCall(ScalarForm form, List<ColumnType> given, List<ColumnType> wanted, ColumnType result) {
        this.form = form;
        this.body = Objects.requireNonNull(form.body());
        this.takesNulls = form.takesNulls();
        this.given = given.toArray(ColumnType[]::new);
        this.wanted = wanted.toArray(ColumnType[]::new);
        this.converted = new boolean[given.size()];
        for (int i = 0; i < converted.length; i++) {
            converted[i] = !TypeRules.sameForm(given.get(i), wanted.get(i));
        }
        this.result = result;
    }

    /** The first of the forms that the arguments fit, or null. A literal is cast only if none fits otherwise. */
    public static @Nullable ScalarCall resolve(List<ScalarForm> forms, List<Operand> operands) {
        return Stream.of(false, true)
                .flatMap(castLiterals -> forms.stream().map(form -> form.bind(operands, castLiterals)))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Only while the query is planned. */
    public boolean isOfCalcite() {
        return form.ofCalcite();
    }

    public ColumnType result() {
        return result;
    }

    public ColumnType given(int operand) {
        return given[operand];
    }

    /**
     * Tries an argument that is a literal, while the query is planned.
     *
     * @throws InputException if every call would fail on it
     */
    public void checkLiteral(int operand, String text) {
        Values.cast(text, wanted[operand]);
        ScalarTable.checkLiteral(Objects.requireNonNull(form.parameters()).nameOf(operand), text);
    }

    /** The values are as rows hold them. The array is overwritten. */
    public @Nullable Object apply(@Nullable Object[] values) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] == null && !takesNulls) {
                return null;
            }
        }
        for (int i = 0; i < values.length; i++) {
            if (converted[i]) {
                values[i] = Conversions.cast(values[i], given[i], wanted[i]);
            }
        }
        return body.apply(new ScalarArguments(values, wanted));
    }
}

package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.spi.ColumnType;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One form of a scalar function: a row of the table in the manual, how its arguments are checked, and what computes it.
 *
 * @param usage such as {@code SLICE(array ARRAY<T>, from INT, [to INT]) ARRAY<T>}. Parameters in brackets may be left
 *     out, and those in a last bracket with {@code …} may be repeated
 * @param ofCalcite whether Calcite checks a call and gives its type, and not the usage
 * @param body null if Calcite's code computes it, and then the usage is only for the manual
 * @param takesNulls whether the body sees null arguments; otherwise any makes the result null
 */
@SuppressWarnings("serial") // A body is serialized only with its job.
public record ScalarForm(
        String name,
        String usage,
        String meaning,
        boolean ofCalcite,
        @Nullable Body body,
        boolean takesNulls,
        @Nullable Parameters parameters)
        implements ScalarForms {

    /** Computes a value as rows hold it, though a number may be of any class and a time may be its count. */
    @FunctionalInterface
    public interface Body extends Serializable {
        @Nullable
        Object apply(ScalarArguments arguments);
    }

    static List<ScalarForm> all(ScalarForms... some) {
        return Arrays.stream(some).flatMap(each -> each.forms().stream()).toList();
    }

    @Override
    public List<ScalarForm> forms() {
        return List.of(this);
    }

    static ScalarForm own(String usage, String meaning, Body body) {
        return new ScalarForm(nameIn(usage), usage, meaning, false, body, false, Parameters.parse(usage));
    }

    /** Calcite plans it, so its text in a uid is Calcite's. But Calcite's code would be wrong at some edge. */
    static ScalarForm mended(String usage, String meaning, Body body) {
        return new ScalarForm(nameIn(usage), usage, meaning, true, body, false, Parameters.parse(usage));
    }

    static ScalarForm standard(String usage, String meaning) {
        return new ScalarForm(nameIn(usage), usage, meaning, true, null, false, null);
    }

    /** A function of the user's, which sees nulls. */
    public static ScalarForm declared(String name, List<ColumnType> types, ColumnType result, Body body) {
        String usage = types.stream().map(ColumnType::toString).collect(Collectors.joining(", ", name + "(", ") "));
        return new ScalarForm(name, usage + result, "", false, body, true, Parameters.of(types, result));
    }

    ScalarForm takingNulls() {
        return new ScalarForm(name, usage, meaning, ofCalcite, body, true, parameters);
    }

    /** With the standard's syntax for the manual, where the parameters are those of Calcite's plan. */
    ScalarForm written(String syntax) {
        return new ScalarForm(name, syntax, meaning, ofCalcite, body, takesNulls, parameters);
    }

    /** This form of text, and the same of bytes. */
    ScalarForms andOfBytes() {
        return () -> List.of(this, ofBytes(ofCalcite));
    }

    /** This form of text, and the same of bytes, which Calcite would take for text. */
    ScalarForms andOwnOfBytes() {
        return () -> List.of(this, ofBytes(false));
    }

    /**
     * The body sees each byte as a character. The form has no meaning of its own, so the manual adds it to the one
     * before.
     */
    private ScalarForm ofBytes(boolean checkedByCalcite) {
        Body ofText = Objects.requireNonNull(body);
        Body ofBytes = arguments -> {
            arguments
                    .all()
                    .replaceAll(value ->
                            value instanceof byte[] bytes ? new String(bytes, StandardCharsets.ISO_8859_1) : value);
            return asBytes(ofText.apply(arguments));
        };
        return new ScalarForm(
                name,
                usage.replace("VARCHAR", "BYTES"),
                "",
                checkedByCalcite,
                ofBytes,
                takesNulls,
                Objects.requireNonNull(parameters).ofBytes());
    }

    private static @Nullable Object asBytes(@Nullable Object value) {
        if (value instanceof List<?> pieces) {
            return pieces.stream().map(ScalarForm::asBytes).toList();
        }
        return value instanceof String text ? text.getBytes(StandardCharsets.ISO_8859_1) : value;
    }

    /**
     * The call with these arguments, or null if they do not fit.
     *
     * @param castLiterals whether a literal of text may stand for a value of another type
     */
    @Nullable
    ScalarCall bind(List<Operand> operands, boolean castLiterals) {
        return parameters == null ? null : parameters.bind(this, operands, castLiterals);
    }

    private static String nameIn(String usage) {
        return usage.substring(0, usage.indexOf('('));
    }
}

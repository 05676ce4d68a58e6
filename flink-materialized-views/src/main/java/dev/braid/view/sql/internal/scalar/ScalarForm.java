package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.spi.ColumnType;
import java.io.Serializable;
import java.util.List;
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
public record ScalarForm(
        String name,
        String usage,
        String meaning,
        boolean ofCalcite,
        @Nullable Body body,
        boolean takesNulls,
        @Nullable Parameters parameters) {

    /** Computes a value as rows hold it, though a number may be of any class and a time may be its count. */
    @FunctionalInterface
    public interface Body extends Serializable {
        @Nullable
        Object apply(ScalarArguments arguments);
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

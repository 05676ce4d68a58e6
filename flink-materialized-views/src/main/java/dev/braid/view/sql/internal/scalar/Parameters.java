package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a form of a function takes and gives.
 *
 * @param required how many of the parameters every call has
 * @param repeated how many of the last ones may be repeated as a group, or zero
 */
public record Parameters(List<String> names, List<TypePattern> types, int required, int repeated, TypePattern result) {
    private static final Pattern PARAMETER = Pattern.compile("([a-z]\\w*) ([A-Z]+(?:<[A-Z, <]*>+)?)");

    static Parameters of(List<ColumnType> types, ColumnType result) {
        return new Parameters(
                Collections.nCopies(types.size(), ""),
                types.stream().map(TypePattern::of).toList(),
                types.size(),
                0,
                TypePattern.of(result));
    }

    static Parameters parse(String usage) {
        int close = usage.indexOf(')');
        int optional = usage.contains("[") ? usage.indexOf('[') : close;
        List<String> names = new ArrayList<>();
        List<TypePattern> types = new ArrayList<>();
        int required = 0;
        for (Matcher next = PARAMETER.matcher(usage); next.find(); ) {
            names.add(next.group(1));
            types.add(TypePattern.parse(next.group(2)));
            required += next.start() < optional ? 1 : 0;
        }
        int repeated = usage.contains("…") ? types.size() - required : 0;
        return new Parameters(names, types, required, repeated, TypePattern.parse(usage.substring(close + 2)));
    }

    /** With bytes in place of text. */
    Parameters ofBytes() {
        return new Parameters(
                names, types.stream().map(TypePattern::ofBytes).toList(), required, repeated, result.ofBytes());
    }

    @Nullable
    ScalarCall bind(ScalarForm form, List<Operand> operands, boolean castLiterals) {
        int extra = operands.size() - required;
        if (extra < 0 || (repeated == 0 ? operands.size() > types.size() : extra % repeated != 0)) {
            return null;
        }
        Map<String, ColumnType> variables = new HashMap<>();
        for (int i = 0; i < operands.size(); i++) {
            ColumnType type = operands.get(i).type();
            boolean open = type == null || (castLiterals && operands.get(i).text() != null);
            if (!open && type != null && !types.get(place(i)).accepts(type, variables)) {
                return null;
            }
        }
        List<ColumnType> given = new ArrayList<>();
        List<ColumnType> wanted = new ArrayList<>();
        for (int i = 0; i < operands.size(); i++) {
            TypePattern pattern = types.get(place(i));
            ColumnType own = pattern.isAny() ? operands.get(i).type() : null;
            ColumnType type = own == null ? pattern.type(variables) : own;
            if (operands.get(i).text() != null && (type.kind().isNested() || type.kind() == Kind.BYTES)) {
                return null;
            }
            wanted.add(type);
            given.add(Objects.requireNonNullElse(operands.get(i).type(), type));
        }
        return new ScalarCall(form, given, wanted, result.type(variables));
    }

    String nameOf(int operand) {
        return names.get(place(operand));
    }

    private int place(int operand) {
        return operand < types.size() ? operand : required + (operand - required) % repeated;
    }
}

package dev.braid.cli.join;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The value of {@code --on}: for each part of the key, its column on either side. */
record KeyColumns(List<String> left, List<String> right) {
    @Override
    public String toString() {
        return left + "=" + right;
    }

    static final class Converter implements ITypeConverter<KeyColumns> {
        @Override
        public KeyColumns convert(String text) {
            List<String> left = new ArrayList<>();
            List<String> right = new ArrayList<>();
            for (String part : text.split(",", -1)) {
                String[] sides = part.split("=", -1);
                if (sides.length > 2 || sides[0].isBlank() || sides[sides.length - 1].isBlank()) {
                    throw new TypeConversionException("'" + text + "' is not like id, id=order_id or shop,id=order_id");
                }
                left.add(sides[0].strip());
                right.add(sides[sides.length - 1].strip());
            }
            return new KeyColumns(List.copyOf(left), List.copyOf(right));
        }
    }
}

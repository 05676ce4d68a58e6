package dev.braid.view.server.internal.schema;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Names;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A type under the name that ksqlDB gives it, since its clients know no other names.
 *
 * @param name such as {@code STRING}, {@code DECIMAL(10, 2)} or {@code ARRAY}
 * @param members an array's element, a map's key and value, or a struct's fields; none if they were not declared
 */
public record ServedType(String name, Domain domain, List<Member> members) implements Serializable {
    public static final String ARRAY = "ARRAY";
    public static final String MAP = "MAP";
    public static final String STRUCT = "STRUCT";

    /** Only a struct's members have names. */
    public record Member(String name, ServedType type) implements Serializable {}

    /** A scalar type, or a nested one whose members are not declared. */
    public static ServedType named(String name) {
        return new ServedType(name, Domain.of(name), List.of());
    }

    public static ServedType array(ServedType element) {
        return new ServedType(ARRAY, Domain.OPAQUE, List.of(new Member("", element)));
    }

    public static ServedType map(ServedType key, ServedType value) {
        return new ServedType(MAP, Domain.OPAQUE, List.of(new Member("", key), new Member("", value)));
    }

    public static ServedType struct(List<Member> fields) {
        return new ServedType(STRUCT, Domain.OPAQUE, List.copyOf(fields));
    }

    public boolean is(String kind) {
        return name.equals(kind);
    }

    public boolean isNested() {
        return is(ARRAY) || is(MAP) || is(STRUCT);
    }

    /** Of an array's elements, or of a map's values. */
    public ServedType element() {
        return members.get(members.size() - 1).type();
    }

    /** Of a map's keys. */
    public ServedType key() {
        return members.get(0).type();
    }

    public List<String> fieldNames() {
        return members.stream().map(Member::name).toList();
    }

    /** A struct's field, found in any letter case. */
    public @Nullable Member field(String wanted) {
        List<String> names = fieldNames();
        String found = Names.find(names, wanted);
        return found == null ? null : members.get(names.indexOf(found));
    }

    /** Whether a cell is nested as this type is. It does not look at the scalars in it. */
    public boolean nestsLike(@Nullable Object cell) {
        if (cell instanceof List<?> elements) {
            return is(ARRAY) && (members.isEmpty() || elements.stream().allMatch(element()::nestsLike));
        } else if (cell instanceof JsonRecord entries && is(MAP)) {
            return members.isEmpty() || entries.fields().values().stream().allMatch(element()::nestsLike);
        } else if (cell instanceof JsonRecord struct) {
            return is(STRUCT)
                    && (members.isEmpty()
                            || struct.fields().entrySet().stream().allMatch(given -> {
                                Member field = field(given.getKey());
                                return field != null && field.type().nestsLike(given.getValue());
                            }));
        }
        return cell == null || !isNested();
    }

    public static String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    @Override
    public String toString() {
        if (members.isEmpty()) {
            return name;
        }
        return members.stream()
                .map(member -> (is(STRUCT) ? quote(member.name()) + " " : "") + member.type())
                .collect(Collectors.joining(", ", name + "<", ">"));
    }
}

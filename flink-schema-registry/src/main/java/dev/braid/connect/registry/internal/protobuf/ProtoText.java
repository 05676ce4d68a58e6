package dev.braid.connect.registry.internal.protobuf;

import dev.braid.connect.registry.internal.ValueShape;
import dev.braid.connect.spi.ColumnType.Kind;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Makes .proto text. Fields are numbered in their order, and one that may be null is {@code optional}. */
public final class ProtoText {
    private final Set<String> imports = new TreeSet<>();

    /** By full name. The outermost is first, which is the one that a reader assumes. */
    private final Map<String, String> names = new LinkedHashMap<>();

    private final Map<String, String> bodies = new HashMap<>();

    private ProtoText() {}

    /** A record is always a message, so anything else becomes the one field of one. */
    public static String of(ValueShape shape) {
        ValueShape.Struct root = shape instanceof ValueShape.Struct struct
                ? struct
                : new ValueShape.Struct("Value", List.of(new ValueShape.Member("value", shape, false)));
        ProtoText file = new ProtoText();
        file.message(root);
        StringBuilder text = new StringBuilder("syntax = \"proto3\";\n");
        if (!root.namespace().isEmpty()) {
            Stream.of(root.namespace().split("\\.", -1)).forEach(ValueShape::identifier);
            text.append("package ").append(root.namespace()).append(";\n");
        }
        file.imports.forEach(name -> text.append("import \"").append(name).append("\";\n"));
        file.names.values().forEach(name -> text.append("\nmessage " + name + " {\n" + file.bodies.get(name) + "}\n"));
        return text.toString();
    }

    private String message(ValueShape.Struct struct) {
        String known = names.get(struct.fullName());
        if (known != null) {
            return known;
        }
        String simple = ValueShape.identifier(struct.simpleName());
        String name = names.containsValue(simple) ? simple + names.size() : simple;
        names.put(struct.fullName(), name);
        StringBuilder body = new StringBuilder();
        int number = 0;
        for (ValueShape.Member member : struct.members()) {
            body.append("  " + declaration(member) + " " + ValueShape.identifier(member.name()) + " = " + ++number
                    + options(member.shape()) + ";\n");
        }
        bodies.put(name, body.toString());
        return name;
    }

    private String declaration(ValueShape.Member member) {
        if (member.shape() instanceof ValueShape.ListOf list) {
            return "repeated " + type(member, list.element());
        } else if (member.shape() instanceof ValueShape.MapOf map) {
            return "map<string, " + type(member, map.value()) + ">";
        }
        return (member.nullable() ? "optional " : "") + type(member, member.shape());
    }

    private String type(ValueShape.Member member, ValueShape shape) {
        if (shape instanceof ValueShape.Struct struct) {
            return message(struct);
        }
        if (!(shape instanceof ValueShape.Scalar scalar)) {
            throw new IllegalArgumentException(
                    member.name() + " is a collection of collections, which Protobuf does not have;"
                            + " put the inner one in a record or a STRUCT");
        }
        return switch (scalar.type().kind()) {
            case ARRAY, MAP, STRUCT -> throw new IllegalArgumentException("a nested type is no scalar");
            case BOOLEAN -> "bool";
            case TINYINT, SMALLINT, INTEGER -> "int32";
            case BIGINT -> "int64";
            case REAL -> "float";
            case DOUBLE -> "double";
            case VARCHAR -> "string";
            case BYTES -> "bytes";
            case DECIMAL -> imported(ProtoFiles.DECIMAL_FILE, WellKnownTypes.DECIMAL);
            case DATE -> imported("google/type/date.proto", WellKnownTypes.DATE);
            case TIME -> imported("google/type/timeofday.proto", WellKnownTypes.TIME);
            case TIMESTAMP -> imported("google/protobuf/timestamp.proto", WellKnownTypes.TIMESTAMP);
        };
    }

    /** The leading dot keeps a package such as io.confluent from hiding the type. */
    private String imported(String file, String type) {
        imports.add(file);
        return "." + type;
    }

    private String options(ValueShape shape) {
        if (shape instanceof ValueShape.ListOf list) {
            return options(list.element());
        }
        if (!(shape instanceof ValueShape.Scalar scalar)
                || scalar.type().kind() != Kind.DECIMAL
                || scalar.type().precision() == 0) {
            return "";
        }
        imports.add(ProtoFiles.META_FILE);
        return " [(confluent.field_meta) = {params: [{key: \"precision\", value: \""
                + scalar.type().precision() + "\"}, {key: \"scale\", value: \""
                + scalar.type().scale() + "\"}]}]";
    }
}

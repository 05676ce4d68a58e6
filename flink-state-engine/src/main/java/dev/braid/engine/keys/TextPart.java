package dev.braid.engine.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Any {@link CharSequence}, as the value of the key's class that has the same characters. */
record TextPart(Class<?> type) implements KeyPart {
    private static final String AVRO_TEXT = "org.apache.avro.util.Utf8";

    static boolean canMake(Class<?> type) {
        return type == CharSequence.class
                || type == StringBuilder.class
                || type == StringBuffer.class
                || type.getName().equals(AVRO_TEXT);
    }

    @Override
    public Object canonical(Object value) throws ReflectiveOperationException {
        if (!(value instanceof CharSequence)) {
            throw KeyCodec.wrongClass(value, type);
        }
        String text = value.toString();
        if (type == String.class || type == CharSequence.class) {
            return text;
        }
        // Kryo writes a Utf8's spare bytes, and the string and the hash that it caches. A new one has none.
        return type.getName().equals(AVRO_TEXT)
                ? type.getConstructor(byte[].class).newInstance(text.getBytes(UTF_8))
                : type.getConstructor(String.class).newInstance(text);
    }
}

package dev.braid.connect.file.internal;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.TimeReader;
import java.io.Serializable;
import java.util.function.Function;

/** Turns a row into the user's type. A row for which it throws is unreadable. */
@FunctionalInterface
public interface Conversion<T> extends Serializable {
    /** {@code times} gives the reader of times for a column. */
    T convert(JsonRecord row, Function<String, TimeReader> times) throws Exception;
}

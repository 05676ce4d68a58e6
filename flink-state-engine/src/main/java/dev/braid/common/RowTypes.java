package dev.braid.common;

import dev.braid.engine.types.InferredTypes;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Gives a record or a POJO a Flink type that leaves less to Kryo than the one that Flink infers. Kryo is slow, its
 * state cannot evolve, and what it wrote on Flink 1.20 cannot be read on Flink 2.
 *
 * <pre>{@code
 * DataStream<Invoice> invoices = orders.map(Invoice::of, RowTypes.of(Invoice.class));
 * }</pre>
 */
public final class RowTypes {
    private RowTypes() {}

    /**
     * Returns the type that Flink infers for a class, with Flink's own serializers in place of Kryo for two kinds of
     * field, at any depth: {@code LocalDate}, {@code LocalTime} and {@code LocalDateTime}; and a {@code List} or a
     * {@code Map} whose type arguments are plain classes. It writes the same bytes on every version of Flink.
     *
     * <p>State that was stored under Flink's inferred type, with Kryo for such a field, does not restore under this
     * one.
     *
     * @param <T> the type of the rows
     * @param type a public record or POJO; any other class gets the type that Flink infers
     * @return the type, for {@code returns}, a state descriptor or a test driver
     */
    public static <T> TypeInformation<T> of(Class<T> type) {
        return InferredTypes.withoutKryo(type);
    }
}

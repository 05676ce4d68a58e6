package dev.braid.engine.state;

import java.io.IOException;
import java.util.function.Function;

/** Turns rows into bytes and back. For one thread at a time. */
interface Codec<T> {
    /** The result is valid until the next call. */
    RowBytes encode(T row) throws IOException;

    T decode(RowBytes row) throws IOException;

    /** A codec for rows that this one takes in a wrapper. */
    default <U> Codec<U> as(Function<U, T> wrap, Function<T, U> unwrap) {
        return new Codec<>() {
            @Override
            public RowBytes encode(U row) throws IOException {
                return Codec.this.encode(wrap.apply(row));
            }

            @Override
            public U decode(RowBytes row) throws IOException {
                return unwrap.apply(Codec.this.decode(row));
            }
        };
    }
}

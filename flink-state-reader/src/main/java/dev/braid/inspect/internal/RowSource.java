package dev.braid.inspect.internal;

import java.io.IOException;
import java.util.function.Consumer;

/** All rows of some keys, such as those of a key group. Each scan shows the same rows. */
@FunctionalInterface
interface RowSource {
    void scan(Consumer<RawRow> visitor) throws IOException;
}

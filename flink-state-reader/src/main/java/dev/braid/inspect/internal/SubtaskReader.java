package dev.braid.inspect.internal;

import dev.braid.engine.keys.Key;
import java.io.Closeable;
import java.io.IOException;
import java.util.Set;
import org.apache.flink.core.memory.DataInputView;

/** One subtask's keyed state, in one of the forms that Flink writes. It holds one value in memory at a time. */
interface SubtaskReader extends Closeable {
    /** Shows each value that these states of the engine have in a key group, in no particular order. */
    void scan(int group, Set<String> states, Visitor visitor) throws IOException;

    /** Takes a value, and must read all of it. */
    @FunctionalInterface
    interface Visitor {
        void visit(String state, Key key, DataInputView value) throws IOException;
    }
}

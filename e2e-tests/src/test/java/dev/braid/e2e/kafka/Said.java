package dev.braid.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** What jobs in this process log while it is open. Of Braid's loggers, tests leave only that of waits on. */
final class Said implements AutoCloseable {
    private final PrintStream before = System.err;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    Said() {
        System.setErr(new PrintStream(bytes, true, UTF_8));
    }

    boolean contains(String text) {
        return toString().contains(text);
    }

    @Override
    public String toString() {
        return bytes.toString(UTF_8);
    }

    @Override
    public void close() {
        System.setErr(before);
    }
}

package dev.braid.connect.file.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.Json;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Numbered lines of bounded length. Each keeps its own ending, which a quoted cell may contain. */
final class Lines implements Closeable {
    record Line(long number, String text, String ending) {}

    private final String file;
    private final Reader in;
    private final char[] buffer = new char[8192];
    private final Deque<Line> putBack = new ArrayDeque<>();
    private int position;
    private int limit;
    private long number;

    Lines(String file, Reader in) {
        this.file = file;
        this.in = in;
    }

    @Nullable
    Line next() throws IOException {
        if (!putBack.isEmpty()) {
            return putBack.removeFirst();
        }
        if (!fill()) {
            return null;
        }
        number++;
        StringBuilder text = new StringBuilder();
        while (fill()) {
            int start = position;
            while (position < limit && buffer[position] != '\n' && buffer[position] != '\r') {
                position++;
            }
            text.append(buffer, start, position - start);
            if (text.length() > Json.LONGEST_ROW) {
                throw new InputException(
                        file + ", line " + number + ": a row may have " + Json.LONGEST_ROW + " characters");
            }
            if (position < limit) {
                return new Line(number, text.toString(), ending());
            }
        }
        return new Line(number, text.toString(), "");
    }

    /** Has these lines read again, in this order. */
    void putBack(List<Line> lines) {
        for (int i = lines.size() - 1; i >= 0; i--) {
            putBack.addFirst(lines.get(i));
        }
    }

    private String ending() throws IOException {
        if (buffer[position++] == '\n') {
            return "\n";
        }
        if (fill() && buffer[position] == '\n') {
            position++;
            return "\r\n";
        }
        return "\r";
    }

    private boolean fill() throws IOException {
        if (position >= limit) {
            position = 0;
            limit = in.read(buffer);
        }
        return limit > 0;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}

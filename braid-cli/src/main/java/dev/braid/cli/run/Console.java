package dev.braid.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.regex.Pattern;

/** Standard output, for results, and standard error, for all else. The launcher says which is a terminal. */
public final class Console {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069]");
    private static final String ERASE_LINE = "\r\033[K";

    private final OutputStream out;
    private final PrintStream err;
    private boolean progressShown;
    private boolean silenced;

    public Console(OutputStream out, OutputStream err) {
        this.out = out;
        this.err = new PrintStream(err, true, UTF_8);
    }

    /** Whether standard output may be coloured. */
    public boolean colours() {
        return Boolean.getBoolean("braid.stdout.terminal")
                && System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
    }

    public PrintWriter outWriter() {
        return new PrintWriter(out, true, UTF_8);
    }

    /** Writes whole lines of results. Calls from several threads do not interleave. */
    public void print(String lines) {
        if (Boolean.getBoolean("braid.stdout.terminal")) {
            clearProgress();
        }
        try {
            // Not the console's own lock: a full pipe blocks here, and must not block messages.
            synchronized (out) {
                out.write(lines.getBytes(UTF_8));
            }
        } catch (IOException e) {
            throw new Failure("cannot write to standard output: " + e.getMessage(), e);
        }
    }

    /** One line on standard error. It may quote a user's data, so control characters are spelled out. */
    @SuppressWarnings("AnnotateFormatMethod")
    public synchronized void say(String format, Object... arguments) {
        if (!silenced) {
            clearProgress();
            err.println(CONTROL.matcher(String.format(Locale.ROOT, format, arguments))
                    .replaceAll(control ->
                            String.format("\\\\u%04x", (int) control.group().charAt(0))));
        }
    }

    boolean showsProgress() {
        return Boolean.getBoolean("braid.stderr.terminal");
    }

    /** A line that the next output replaces. */
    synchronized void progress(String text) {
        if (!silenced) {
            // Back at the start of the line, the cursor lets a line of the log replace it too.
            err.print(ERASE_LINE + text + "\r");
            progressShown = true;
        }
    }

    synchronized void clearProgress() {
        if (progressShown) {
            err.print(ERASE_LINE);
            progressShown = false;
        }
    }

    /** After an interrupt, the errors of a job that is being torn down are of no interest. */
    synchronized void silence() {
        clearProgress();
        silenced = true;
    }
}

package dev.braid.view.server.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Json;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import dev.braid.view.server.internal.schema.JsonFields;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * A response of JSON values. A short one goes out in a single write. The last write holds no thread, and completes the
 * exchange; earlier ones block.
 */
final class Reply {
    private static final int CHUNK_BYTES = 32 << 10;

    private final Response response;
    private final @Nullable Http2Peer peer;
    private final Allowance allowance;
    private final Callback done;
    private Content.Sink sink;
    private WireFormat format = WireFormat.LINES;
    private ByteArrayOutputStream unsent = new ByteArrayOutputStream(512);

    /** What must precede the next value. */
    private String owed = "";

    private boolean heldBack;
    private @Nullable String statement;

    Reply(Response response, @Nullable Http2Peer peer, Allowance allowance, Callback done) {
        this.response = response;
        this.peer = peer;
        this.allowance = allowance;
        this.done = done;
        sink = response;
    }

    static JsonRecord error(int code, String message) {
        return JsonFields.record(
                Map.entry("@type", "generic_error"), Map.entry("error_code", code), Map.entry("message", message));
    }

    /** Call it before the first value. */
    void begin(MediaType type, WireFormat newFormat) {
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, type.toString());
        format = newFormat;
        owed = format.start;
        sink = peer != null && type == MediaType.DELIMITED ? new LineFrames(response, peer) : response;
    }

    WireFormat format() {
        return format;
    }

    /** Keeps the whole answer for the last write, so that a client which does not read it holds no thread. */
    void holdBack() {
        heldBack = true;
    }

    /** Makes a fault in the SQL a {@code statement_error} that quotes this text. */
    void quoteInErrors(String sql) {
        statement = sql;
    }

    /** For an answer that may be quiet for any time. The action runs when the client is found to have gone. */
    void whenHungUp(Runnable action) {
        response.getRequest().addFailureListener(cause -> action.run());
        // A write that the client does not take still fails when its time is up.
        response.getRequest().addIdleTimeoutListener(timeout -> peer == null);
    }

    void add(Object value) throws IOException {
        append(value);
        if (!heldBack && unsent.size() >= CHUNK_BYTES) {
            send();
        }
    }

    /** Counts what has been {@link #holdBack held back} so far, for an answer that grows in large parts. */
    void reserve() {
        allowance.send(unsent.size());
    }

    private void append(Object value) {
        write(owed);
        unsent.writeBytes(Json.write(value));
        write(format.afterEach);
        owed = format.between;
    }

    private void write(String text) {
        unsent.writeBytes(text.getBytes(UTF_8));
    }

    /**
     * Returns whether there was anything to send. Clients of the tagged form see a value only when its line has ended,
     * so there another value must follow.
     */
    boolean flush() throws IOException {
        if (format == WireFormat.TAGGED) {
            write(owed);
            owed = "";
        }
        boolean any = unsent.size() > 0;
        if (any) {
            send();
        }
        return any;
    }

    /** Shows whether the client is still there. HTTP/2 has pings for that, and its clients allow no filler. */
    void probe() throws IOException {
        if (peer == null) {
            unsent.write(format.filler);
            send();
        }
    }

    void end() {
        reserve();
        finish();
    }

    private void finish() {
        write(format.end);
        ByteBuffer last = ByteBuffer.wrap(unsent.toByteArray());
        unsent = new ByteArrayOutputStream(0);
        sink.write(true, last, done);
    }

    /** Breaks off the exchange, so that part of an answer is never taken for the whole. */
    void breakOff(Throwable cause) {
        done.failed(cause);
    }

    /** The whole response is this one value, which is small. */
    void only(int status, Object value) {
        replaceWith(status, MediaType.JSON, value);
        finish();
    }

    /** The whole response is this one value, of any size. */
    void only(MediaType type, Object value) {
        replaceWith(200, type, value);
        end();
    }

    private void replaceWith(int status, MediaType type, Object value) {
        // Jetty drops a connection whose request is unread, and a client that is not told so sends its next one there.
        if (!response.getRequest().consumeAvailable() && peer == null) {
            response.getHeaders().put(HttpHeader.CONNECTION, "close");
        }
        response.setStatus(status);
        begin(type, WireFormat.LINES);
        unsent.reset();
        append(value);
    }

    /** With its own status if nothing has been sent, and otherwise as the answer's last value. */
    void refuse(Refusal refusal) {
        Code code = refusal.code();
        String message = String.valueOf(refusal.getMessage());
        JsonRecord error = statement != null && (code == Code.BAD_STATEMENT || code == Code.QUERY_ELSEWHERE)
                ? JsonFields.record(
                        Map.entry("@type", "statement_error"),
                        Map.entry("error_code", code.number()),
                        Map.entry("message", message),
                        Map.entry("statementText", statement),
                        Map.entry("entities", List.of()))
                : error(code.number(), message);
        if (response.isCommitted()) {
            append(format == WireFormat.TAGGED ? JsonFields.record(Map.entry("errorMessage", error)) : error);
            finish();
            return;
        }
        if (code == Code.UNAUTHORIZED) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
        } else if (code.status() == 503) {
            response.getHeaders().put(HttpHeader.RETRY_AFTER, "1");
        }
        only(code.status(), error);
    }

    private void send() throws IOException {
        Content.Sink.write(sink, false, ByteBuffer.wrap(unsent.toByteArray()));
        unsent.reset();
    }
}

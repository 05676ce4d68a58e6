package dev.braid.view.server.internal.http;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Json;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import dev.braid.view.server.internal.schema.JsonFields;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * A response: JSON values, one a line or as one array. A short one goes out in a single write. The last write holds no
 * thread, and completes the exchange; earlier ones block.
 */
final class Reply {
    private static final String LINES = "application/vnd.ksqlapi.delimited.v1";
    private static final String JSON = "application/json";
    private static final int CHUNK_BYTES = 32 << 10;

    private final Response response;
    private final Allowance allowance;
    private final Callback done;
    private ByteArrayOutputStream unsent = new ByteArrayOutputStream(512);
    private boolean array;
    private boolean empty = true;
    private boolean heldBack;

    Reply(Response response, Allowance allowance, Callback done) {
        this.response = response;
        this.allowance = allowance;
        this.done = done;
    }

    static JsonRecord error(int code, String message) {
        return JsonFields.record(
                Map.entry("@type", "generic_error"), Map.entry("error_code", code), Map.entry("message", message));
    }

    /** Keeps the whole answer for the last write, so that a client which does not read it holds no thread. */
    void holdBack() {
        heldBack = true;
    }

    /** Chooses the form of a query's answer by the media types that the client accepts, best first. */
    void negotiate(List<String> accepted) {
        for (String range : accepted.isEmpty() ? List.of(LINES) : accepted) {
            String type = range.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
            if (List.of(LINES, JSON, "*/*", "application/*").contains(type)) {
                array = type.equals(JSON);
                response.getHeaders().put(HttpHeader.CONTENT_TYPE, array ? JSON : LINES);
                return;
            }
        }
        throw new Refusal(Code.NOT_ACCEPTABLE, "this server answers in " + LINES + " or " + JSON);
    }

    void add(Object value) throws IOException {
        append(value);
        if (!heldBack && unsent.size() >= CHUNK_BYTES) {
            flush();
        }
    }

    private void append(Object value) {
        if (array) {
            unsent.write(empty ? '[' : ',');
        }
        empty = false;
        unsent.writeBytes(Json.write(value));
        if (!array) {
            unsent.write('\n');
        }
    }

    /** Returns whether there was anything to send. */
    boolean flush() throws IOException {
        boolean any = unsent.size() > 0;
        if (any) {
            send();
        }
        return any;
    }

    /** A space means nothing between JSON values. Sending one shows whether the client is still there. */
    void probe() throws IOException {
        unsent.write(' ');
        send();
    }

    void end() {
        allowance.send(unsent.size());
        finish();
    }

    private void finish() {
        if (array) {
            unsent.write(']');
        }
        ByteBuffer last = ByteBuffer.wrap(unsent.toByteArray());
        unsent = new ByteArrayOutputStream(0);
        response.write(true, last, done);
    }

    /** Breaks off the connection, so that part of an answer is never taken for the whole. */
    void breakOff(Throwable cause) {
        done.failed(cause);
    }

    /** The whole response is this one object. */
    void only(int status, JsonRecord value) {
        // Jetty drops a connection whose request is unread, and a client that is not told so sends its next one there.
        if (!response.getRequest().consumeAvailable()) {
            response.getHeaders().put(HttpHeader.CONNECTION, "close");
        }
        response.setStatus(status);
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, JSON);
        unsent.reset();
        array = false;
        append(value);
        finish();
    }

    /** With its own status if nothing has been sent, and otherwise as the answer's last value. */
    void refuse(Refusal refusal) {
        JsonRecord error = error(refusal.code().number(), String.valueOf(refusal.getMessage()));
        if (response.isCommitted()) {
            append(error);
            finish();
            return;
        }
        if (refusal.code() == Code.UNAUTHORIZED) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
        } else if (refusal.code().status() == 503) {
            response.getHeaders().put(HttpHeader.RETRY_AFTER, "1");
        }
        only(refusal.code().status(), error);
    }

    private void send() throws IOException {
        Content.Sink.write(response, false, ByteBuffer.wrap(unsent.toByteArray()));
        unsent.reset();
    }
}

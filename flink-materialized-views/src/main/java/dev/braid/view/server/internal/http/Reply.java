package dev.braid.view.server.internal.http;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.internal.Json;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import dev.braid.view.server.internal.schema.Fields;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;

/** A response: JSON values, one a line or as one array. A short one goes out in a single write. Writes block. */
final class Reply {
    private static final String LINES = "application/vnd.ksqlapi.delimited.v1";
    private static final String JSON = "application/json";
    private static final int CHUNK_BYTES = 32 << 10;

    private final Response response;
    private final ByteArrayOutputStream unsent = new ByteArrayOutputStream(512);
    private boolean array;
    private boolean empty = true;

    Reply(Response response) {
        this.response = response;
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
        if (array) {
            unsent.write(empty ? '[' : ',');
        }
        empty = false;
        unsent.writeBytes(Json.write(value));
        if (!array) {
            unsent.write('\n');
        }
        if (unsent.size() >= CHUNK_BYTES) {
            flush();
        }
    }

    /** Returns whether there was anything to send. */
    boolean flush() throws IOException {
        boolean any = unsent.size() > 0;
        if (any) {
            send(false);
        }
        return any;
    }

    /** A space means nothing between JSON values. Sending one shows whether the client is still there. */
    void probe() throws IOException {
        unsent.write(' ');
        send(false);
    }

    void end() throws IOException {
        if (array) {
            unsent.write(']');
        }
        send(true);
    }

    /** The whole response is this one object. */
    void only(int status, JsonRecord value) throws IOException {
        response.setStatus(status);
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, JSON);
        unsent.reset();
        array = false;
        add(value);
        end();
    }

    /** With its own status if nothing has been sent, and otherwise as the answer's last value. */
    void refuse(Refusal refusal) throws IOException {
        JsonRecord error = Fields.record(
                Map.entry("@type", "generic_error"),
                Map.entry("error_code", refusal.code().number()),
                Map.entry("message", String.valueOf(refusal.getMessage())));
        if (response.isCommitted()) {
            add(error);
            end();
            return;
        }
        if (refusal.code() == Code.UNAUTHORIZED) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
        } else if (refusal.code().status() == 503) {
            response.getHeaders().put(HttpHeader.RETRY_AFTER, "1");
        }
        only(refusal.code().status(), error);
    }

    private void send(boolean last) throws IOException {
        Content.Sink.write(response, last, ByteBuffer.wrap(unsent.toByteArray()));
        unsent.reset();
    }
}

package dev.braid.view.server.internal.http;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import dev.braid.view.server.internal.schema.JsonFields;
import dev.braid.view.server.internal.store.Catalog;
import dev.braid.view.server.internal.store.ServedView;
import dev.braid.view.server.internal.store.Version;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Routes requests, and turns every refusal into ksqlDB's error object. */
final class Endpoints extends Handler.Abstract {
    static final int LARGEST_REQUEST = 1 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(Endpoints.class);

    private final Access access;
    private final Catalog catalog;
    private final Queries queries;

    private interface Responder {
        void respond() throws IOException, InterruptedException;
    }

    Endpoints(Access access, Catalog catalog, int maxSubscribers) {
        this.access = access;
        this.catalog = catalog;
        queries = new Queries(catalog, maxSubscribers);
    }

    static Refusal tooLarge() {
        return new Refusal(Code.TOO_LARGE, "a request may have " + LARGEST_REQUEST + " bytes");
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        Allowance allowance = new Allowance();
        Reply reply = new Reply(response, allowance, Callback.from(allowance::close, callback));
        respond(reply, () -> route(request, allowance, reply));
        return true;
    }

    /** Gives the errors that Jetty itself finds, such as a malformed header, the form of all others. */
    boolean handleError(Request request, Response response, Callback callback) {
        int status = response.getStatus();
        new Reply(response, new Allowance(), callback)
                .only(status, Reply.error(status * 100, HttpStatus.getMessage(status)));
        return true;
    }

    private static void respond(Reply reply, Responder responder) {
        try {
            responder.respond();
        } catch (Refusal refusal) {
            reply.refuse(refusal);
        } catch (InterruptedException e) {
            reply.refuse(Refusal.shuttingDown());
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            LOG.error("A query failed", e);
            reply.refuse(new Refusal(Code.SERVER_ERROR, "the query failed: " + e));
        } catch (IOException | Error e) {
            reply.breakOff(e);
        }
    }

    private void route(Request request, Allowance allowance, Reply reply) throws InterruptedException {
        String path = Request.getPathInContext(request);
        if (path.equals("/healthcheck")) {
            // It tells nothing of the data, and load balancers have no token.
            require("GET", request);
            boolean ready = catalog.isReady();
            reply.only(ready ? 200 : 503, JsonFields.record(Map.entry("isHealthy", ready)));
            return;
        }
        access.check(
                Request.getServerName(request),
                request.getHeaders().get(HttpHeader.ORIGIN),
                request.getHeaders().get(HttpHeader.AUTHORIZATION));
        switch (path) {
            case "/query-stream" ->
                withBody(request, allowance, reply, body -> () -> {
                    QueryRequest query = QueryRequest.of(body, allowance);
                    reply.negotiate(request.getHeaders().getQualityCSV(HttpHeader.ACCEPT));
                    queries.run(query, reply);
                });
            case "/close-query" ->
                withBody(request, allowance, reply, body -> () -> {
                    queries.close(Objects.requireNonNullElse(body.text("queryId"), ""));
                    reply.end();
                });
            case "/views" -> {
                require("GET", request);
                Map<String, JsonRecord> views = new LinkedHashMap<>();
                for (ServedView view : catalog.all()) {
                    views.put(view.name(), describe(view));
                }
                reply.only(200, JsonRecord.of(views));
            }
            default ->
                throw new Refusal(
                        Code.NOT_FOUND, "this server has /query-stream, /close-query, /views and /healthcheck");
        }
    }

    private static JsonRecord describe(ServedView view) throws InterruptedException {
        try (Version version = view.await(0, 0)) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            fields.put("ready", true);
            fields.put("step", version.step());
            fields.putAll(version.shape().toFullJson().fields());
            return JsonRecord.of(fields);
        } catch (Refusal notReady) {
            return JsonFields.record(
                    Map.entry("ready", false), Map.entry("reason", String.valueOf(notReady.getMessage())));
        }
    }

    private static void withBody(
            Request request, Allowance allowance, Reply reply, Function<JsonRecord, Responder> responder) {
        require("POST", request);
        Consumer<String> whole = body ->
                respond(reply, () -> responder.apply(parse(body, allowance)).respond());
        new BodyReader(request, allowance, whole, reply::refuse).read();
    }

    private static JsonRecord parse(String body, Allowance allowance) {
        allowance.parse(body.length());
        try {
            return JsonRecord.parse(body);
        } catch (InputException e) {
            throw new Refusal(
                    Code.BAD_REQUEST, "the request must be like {\"sql\": \"SELECT ...\"}, and " + e.getMessage());
        }
    }

    private static void require(String method, Request request) {
        if (!request.getMethod().equals(method)) {
            throw new Refusal(Code.WRONG_METHOD, Request.getPathInContext(request) + " takes " + method);
        }
    }
}

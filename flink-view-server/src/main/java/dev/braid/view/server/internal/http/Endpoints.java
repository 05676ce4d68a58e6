package dev.braid.view.server.internal.http;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import dev.braid.view.server.internal.query.Inquiry;
import dev.braid.view.server.internal.schema.JsonFields;
import dev.braid.view.server.internal.store.Catalog;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Routes requests, and turns every refusal into ksqlDB's error object. */
final class Endpoints extends Handler.Abstract {
    static final int LARGEST_REQUEST = 1 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(Endpoints.class);
    private static final String VALID_PROPERTY = "/is_valid_property/";
    private static final List<MediaType> WHOLE_JSON = List.of(MediaType.JSON, MediaType.KSQL_JSON);

    /** The version is that of the ksqlDB whose protocol is spoken. Its command line refuses a server that is older. */
    private static final JsonRecord INFO = JsonFields.record(Map.entry(
            "KsqlServerInfo",
            JsonFields.record(
                    Map.entry("version", "0.29.0-braid"),
                    Map.entry("kafkaClusterId", ""),
                    Map.entry("ksqlServiceId", "braid"),
                    Map.entry("serverStatus", "RUNNING"))));

    private final Access access;
    private final Catalog catalog;
    private final Queries queries;

    /** For the two forms of {@code /query-stream} that Braid's own clients use too. */
    private final AnswerStyle plainStyle;

    private interface Responder {
        void respond() throws IOException, InterruptedException;
    }

    private interface BodyHandler {
        void handle(String body) throws IOException, InterruptedException;
    }

    private record Exchange(Request request, Allowance allowance, Reply reply) {
        void withBody(String method, BodyHandler handler) {
            require(method, request);
            new BodyReader(request, allowance, body -> respond(reply, () -> handler.handle(body)), reply::refuse)
                    .read();
        }

        JsonRecord parse(String body) {
            allowance.parse(body.length());
            try {
                return JsonRecord.parse(body);
            } catch (InputException e) {
                throw new Refusal(
                        Code.BAD_REQUEST, "the request must be like {\"sql\": \"SELECT ...\"}, and " + e.getMessage());
            }
        }
    }

    Endpoints(Access access, Catalog catalog, int maxSubscribers, AnswerStyle plainStyle) {
        this.access = access;
        this.catalog = catalog;
        this.plainStyle = plainStyle;
        queries = new Queries(catalog, maxSubscribers);
    }

    static Refusal tooLarge() {
        return new Refusal(Code.TOO_LARGE, "a request may have " + LARGEST_REQUEST + " bytes");
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        Http2Peer peer = Http2Peer.of(request);
        Allowance allowance = new Allowance(peer == null ? null : peer.smallBytes);
        Reply reply = new Reply(response, peer, allowance, Callback.from(allowance::close, callback));
        respond(reply, () -> {
            // It tells nothing of the data, and load balancers have no token.
            if (Request.getPathInContext(request).equals("/healthcheck")) {
                require("GET", request);
                health(reply);
                return;
            }
            access.check(
                    Request.getServerName(request),
                    request.getHeaders().get(HttpHeader.ORIGIN),
                    request.getHeaders().get(HttpHeader.AUTHORIZATION));
            if (peer != null) {
                peer.keepOpen();
            }
            route(new Exchange(request, allowance, reply));
        });
        return true;
    }

    /** Gives the errors that Jetty itself finds, such as a malformed header, the form of all others. */
    boolean handleError(Request request, Response response, Callback callback) {
        int status = response.getStatus();
        new Reply(response, Http2Peer.of(request), new Allowance(null), callback)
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

    private void route(Exchange exchange) throws InterruptedException {
        Request request = exchange.request();
        Reply reply = exchange.reply();
        String path = Request.getPathInContext(request);
        switch (path.startsWith(VALID_PROPERTY) ? VALID_PROPERTY : path) {
            case "/query-stream" -> exchange.withBody("POST", body -> queryStream(exchange, body));
            case "/query" -> exchange.withBody("POST", body -> query(exchange, body));
            case "/ksql" -> exchange.withBody("POST", body -> statements(exchange, body));
            case "/close-query" ->
                exchange.withBody("POST", body -> {
                    queries.close(
                            Objects.requireNonNullElse(exchange.parse(body).text("queryId"), ""));
                    reply.end();
                });
            // ksqlDB's Java client sends a body, and takes it for an error if that is not read.
            case "/info" -> exchange.withBody("GET", body -> reply.only(MediaType.choose(request, WHOLE_JSON), INFO));
            case "/views" -> {
                require("GET", request);
                reply.only(MediaType.JSON, Listings.views(catalog));
            }
            case VALID_PROPERTY -> {
                require("GET", request);
                QueryProperties.known(path.substring(VALID_PROPERTY.length()));
                reply.only(200, true);
            }
            case "/inserts-stream" ->
                throw new Refusal(
                        Code.BAD_REQUEST,
                        "/inserts-stream is not served; write to the stream's topic with a Kafka client");
            default ->
                throw new Refusal(
                        Code.NOT_FOUND,
                        "this server has /query-stream, /query, /close-query, /ksql, /info, /views and /healthcheck");
        }
    }

    private void health(Reply reply) {
        boolean ready = catalog.isReady();
        JsonRecord views = JsonFields.record(Map.entry("isHealthy", ready));
        reply.only(
                ready ? 200 : 503,
                JsonFields.record(
                        Map.entry("isHealthy", ready),
                        Map.entry("details", JsonFields.record(Map.entry("views", views)))));
    }

    private void queryStream(Exchange exchange, String body) throws IOException, InterruptedException {
        MediaType type =
                MediaType.choose(exchange.request(), List.of(MediaType.DELIMITED, MediaType.JSON, MediaType.KSQL_JSON));
        AnswerStyle style = type == MediaType.KSQL_JSON ? AnswerStyle.KSQLDB : plainStyle;
        QueryRequest query = QueryRequest.of(exchange.parse(body), "sql", style, exchange.allowance());
        WireFormat format = switch (type) {
            case DELIMITED -> WireFormat.LINES;
            case JSON -> WireFormat.ARRAY;
            case KSQL_JSON -> WireFormat.TAGGED;
        };
        exchange.reply().begin(type, format);
        queries.run(query, exchange.reply());
    }

    private void query(Exchange exchange, String body) throws IOException, InterruptedException {
        MediaType type =
                MediaType.choose(exchange.request(), List.of(MediaType.KSQL_JSON, MediaType.JSON, MediaType.DELIMITED));
        QueryRequest query = ksqlRequest(exchange, body);
        exchange.reply().begin(type, type == MediaType.DELIMITED ? WireFormat.LINES : WireFormat.TAGGED);
        queries.run(query, exchange.reply());
    }

    private void statements(Exchange exchange, String body) throws IOException, InterruptedException {
        Reply reply = exchange.reply();
        reply.begin(MediaType.choose(exchange.request(), WHOLE_JSON), WireFormat.ARRAY);
        QueryRequest request = ksqlRequest(exchange, body);
        Listings listings = new Listings(catalog, queries, request.properties().style());
        reply.holdBack();
        for (Inquiry inquiry : Inquiry.parse(request.sql())) {
            reply.add(listings.answer(inquiry));
            reply.reserve();
        }
        reply.end();
    }

    private static QueryRequest ksqlRequest(Exchange exchange, String body) {
        QueryRequest request = QueryRequest.of(exchange.parse(body), "ksql", AnswerStyle.KSQLDB, exchange.allowance());
        exchange.reply().quoteInErrors(Queries.excerpt(request.sql()));
        return request;
    }

    private static void require(String method, Request request) {
        if (!request.getMethod().equals(method)) {
            throw new Refusal(Code.WRONG_METHOD, Request.getPathInContext(request) + " takes " + method);
        }
    }
}

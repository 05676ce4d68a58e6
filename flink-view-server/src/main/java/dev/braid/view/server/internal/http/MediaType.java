package dev.braid.view.server.internal.http;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/** What ksqlDB's clients put in Accept. */
enum MediaType {
    DELIMITED("application/vnd.ksqlapi.delimited.v1"),
    JSON("application/json"),
    KSQL_JSON("application/vnd.ksql.v1+json");

    private final String text;

    MediaType(String text) {
        this.text = text;
    }

    /** The offered type that the client likes best, or the first if any will do. */
    static MediaType choose(Request request, List<MediaType> offered) {
        List<String> accepted = request.getHeaders().getQualityCSV(HttpHeader.ACCEPT);
        for (String range : accepted.isEmpty() ? List.of("*/*") : accepted) {
            String wanted = range.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
            for (MediaType type : offered) {
                if (List.of(type.text, "*/*", "application/*").contains(wanted)) {
                    return type;
                }
            }
        }
        throw new Refusal(
                Code.NOT_ACCEPTABLE,
                Request.getPathInContext(request) + " answers in "
                        + offered.stream().map(MediaType::toString).collect(Collectors.joining(" or ")));
    }

    @Override
    public String toString() {
        return text;
    }
}

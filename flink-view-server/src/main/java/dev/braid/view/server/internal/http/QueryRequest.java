package dev.braid.view.server.internal.http;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Names;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The body of a request that carries SQL, with its variables filled in. Each endpoint takes the others' fields too. */
record QueryRequest(String sql, QueryProperties properties) {
    /** Where several hold one property, the last counts. */
    private static final List<String> PROPERTIES = List.of("requestProperties", "streamsProperties", "properties");

    private static final String VARIABLES = "sessionVariables";
    private static final String COMMAND = "commandSequenceNumber";
    private static final List<String> FIELDS = Stream.concat(
                    Stream.of("sql", "ksql", VARIABLES, COMMAND), PROPERTIES.stream())
            .toList();

    /**
     * @param field the endpoint's own name for the SQL
     * @param style the one to use unless the request names one
     */
    static QueryRequest of(JsonRecord body, String field, AnswerStyle style, Allowance allowance) {
        if (body.get("sql") != null && body.get("ksql") != null) {
            throw bad("the request has both \"sql\" and \"ksql\"; give only \"" + field + "\"");
        }
        if (!(body.get(body.get("sql") == null ? "ksql" : "sql") instanceof String sql)) {
            throw bad("the request needs a field \"" + field + "\" with the query's text");
        }
        body.fields().forEach((name, value) -> {
            if (value != null && Names.find(FIELDS, name) == null) {
                throw bad("a request has no field " + Names.quoted(name) + "; it has " + String.join(", ", FIELDS));
            }
        });
        // ksqlDB's command line sends -1 until it has run a command.
        String command = body.text(COMMAND);
        if (command != null && !command.equals("-1")) {
            throw bad("this server runs no commands, so it cannot wait for " + COMMAND
                    + "; to wait for a step, set braid.min.step");
        }
        Map<String, String> given = new HashMap<>();
        PROPERTIES.forEach(each -> given.putAll(texts(body, each)));
        QueryProperties properties = QueryProperties.of(given, style);
        Map<String, String> variables = texts(body, VARIABLES);
        return new QueryRequest(
                properties.variables() ? SessionVariables.fillIn(sql, variables, allowance) : sql, properties);
    }

    private static Map<String, String> texts(JsonRecord body, String field) {
        Map<String, String> texts = new HashMap<>();
        if (body.get(field) instanceof JsonRecord given) {
            given.fields().forEach((name, value) -> texts.put(name, String.valueOf(value)));
        } else if (body.get(field) != null) {
            throw bad("\"" + field + "\" must be a JSON object");
        }
        return texts;
    }

    private static Refusal bad(String message) {
        return new Refusal(Code.BAD_REQUEST, message);
    }
}

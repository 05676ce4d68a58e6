package dev.braid.view.server.internal.http;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Names;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The body of a request to {@code /query-stream}. Properties that mean something only to ksqlDB are ignored.
 *
 * @param snapshot whether a push query starts with the view's rows
 * @param weights whether a push query sends steps and weights, in place of ksqlDB's bare rows
 */
record QueryRequest(String sql, long minStep, long waitMillis, boolean snapshot, boolean weights) {
    private static final long DEFAULT_WAIT_MILLIS = 5_000;
    private static final long LONGEST_WAIT_MILLIS = 25_000;
    private static final String MIN_STEP = "braid.min.step";
    private static final String WAIT = "braid.wait.ms";
    private static final String WEIGHTS = "braid.weights";
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w++)}");

    static QueryRequest of(JsonRecord body, Allowance allowance) {
        if (!(body.get("sql") instanceof String sql)) {
            throw bad("the request needs a field \"sql\" with the query's text");
        }
        Map<String, String> properties = texts(body, "streamsProperties");
        properties.putAll(texts(body, "properties"));
        for (String name : properties.keySet()) {
            if (name.startsWith("braid.") && !List.of(MIN_STEP, WAIT, WEIGHTS).contains(name)) {
                throw bad("there is no property " + Names.quoted(name) + "; there are " + MIN_STEP + ", " + WAIT
                        + " and " + WEIGHTS);
            }
        }
        long defaultWait = properties.containsKey(MIN_STEP) ? DEFAULT_WAIT_MILLIS : 0;
        return new QueryRequest(
                substituted(sql, texts(body, "sessionVariables"), allowance),
                number(properties, MIN_STEP, 0, Long.MAX_VALUE),
                number(properties, WAIT, defaultWait, LONGEST_WAIT_MILLIS),
                isFirst(properties, "ksql.streams.auto.offset.reset", "earliest", "latest")
                        && isFirst(properties, "auto.offset.reset", "earliest", "latest"),
                !isFirst(properties, WEIGHTS, "false", "true"));
    }

    private static String substituted(String sql, Map<String, String> variables, Allowance allowance) {
        StringBuilder result = new StringBuilder();
        Matcher use = VARIABLE.matcher(sql);
        while (use.find()) {
            use.appendReplacement(result, Matcher.quoteReplacement(variables.getOrDefault(use.group(1), use.group())));
            if (result.length() > Endpoints.LARGEST_REQUEST) {
                throw Endpoints.tooLarge();
            }
            allowance.parse(result.length());
        }
        return use.appendTail(result).toString();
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

    private static long number(Map<String, String> properties, String name, long otherwise, long most) {
        String text = properties.getOrDefault(name, String.valueOf(otherwise));
        if (!text.matches("\\d{1,18}") || Long.parseLong(text) > most) {
            throw bad(name + " is " + Names.quoted(text) + ", and must be a whole number from 0"
                    + (most == Long.MAX_VALUE ? " up" : " to " + most));
        }
        return Long.parseLong(text);
    }

    private static boolean isFirst(Map<String, String> properties, String name, String first, String second) {
        String text = properties.getOrDefault(name, first);
        if (!text.equalsIgnoreCase(first) && !text.equalsIgnoreCase(second)) {
            throw bad(name + " is " + Names.quoted(text) + ", and must be " + first + " or " + second);
        }
        return text.equalsIgnoreCase(first);
    }

    private static Refusal bad(String message) {
        return new Refusal(Code.BAD_REQUEST, message);
    }
}

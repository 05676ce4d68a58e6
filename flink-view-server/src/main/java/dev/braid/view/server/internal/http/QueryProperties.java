package dev.braid.view.server.internal.http;

import dev.braid.connect.spi.Names;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The properties of one request. Each is obeyed or refused.
 *
 * @param snapshot whether a push query starts with the view's rows
 * @param weights whether a push query sends steps and weights, in place of ksqlDB's bare rows
 * @param scans whether a pull query may read the whole view
 * @param variables whether session variables are filled in
 */
record QueryProperties(
        long minStep,
        long waitMillis,
        boolean snapshot,
        boolean weights,
        boolean scans,
        boolean variables,
        AnswerStyle style) {
    static final String SCANS = "ksql.query.pull.table.scan.enabled";
    static final String WEIGHTS = "braid.weights";

    private static final long DEFAULT_WAIT_MILLIS = 5_000;
    private static final long LONGEST_WAIT_MILLIS = 25_000;
    private static final String MIN_STEP = "braid.min.step";
    private static final String WAIT = "braid.wait.ms";
    private static final String ANSWERS = "braid.answers";
    private static final String OFFSET = "auto.offset.reset";
    private static final String VARIABLES = "ksql.variable.substitution.enable";
    private static final List<String> OBEYED = List.of(MIN_STEP, WAIT, WEIGHTS, ANSWERS, OFFSET, SCANS, VARIABLES);

    /** The server meets these at each value that the pattern allows: it caches no change, and repeats none. */
    private static final Map<String, String> ALWAYS_MET = Map.of(
            "cache.max.bytes.buffering", "\\d+",
            "statestore.cache.max.bytes", "\\d+",
            "processing.guarantee", "at_least_once|exactly_once|exactly_once_v2",
            "ksql.query.push.v2.enabled", "true|false",
            "ksql.query.pull.limit.clause.enabled", "true");

    /** The style is the one to use unless the request names one. */
    static QueryProperties of(Map<String, String> given, AnswerStyle style) {
        Map<String, String> properties = new HashMap<>();
        given.forEach((name, value) -> {
            String known = known(name);
            String other = properties.put(known, value);
            if (other != null && !other.equalsIgnoreCase(value)) {
                throw bad(known + " is given twice, with different values");
            }
            String pattern = ALWAYS_MET.get(known);
            if (pattern != null && !value.matches("(?i)" + pattern)) {
                throw misfit(
                        name, value, pattern.replace("\\d+", "a whole number").replace("|", " or "));
            }
        });
        properties.putIfAbsent(ANSWERS, style.name());
        long defaultWait = properties.containsKey(MIN_STEP) ? DEFAULT_WAIT_MILLIS : 0;
        return new QueryProperties(
                number(properties, MIN_STEP, 0, Long.MAX_VALUE),
                number(properties, WAIT, defaultWait, LONGEST_WAIT_MILLIS),
                isFirst(properties, OFFSET, "earliest", "latest"),
                !isFirst(properties, WEIGHTS, "false", "true"),
                isFirst(properties, SCANS, "true", "false"),
                isFirst(properties, VARIABLES, "true", "false"),
                isFirst(properties, ANSWERS, "braid", "ksqldb") ? AnswerStyle.BRAID : AnswerStyle.KSQLDB);
    }

    /**
     * The property's name without the prefix that ksqlDB allows before those of Kafka Streams.
     *
     * @throws Refusal if the server has no such property
     */
    static String known(String name) {
        String bare = name.replaceFirst("^ksql\\.streams\\.", "");
        if (!OBEYED.contains(bare) && !ALWAYS_MET.containsKey(bare)) {
            throw bad("there is no property " + Names.quoted(name) + " here; leave it out, or use one of "
                    + String.join(", ", OBEYED));
        }
        return bare;
    }

    private static long number(Map<String, String> properties, String name, long otherwise, long most) {
        String text = properties.getOrDefault(name, String.valueOf(otherwise));
        if (!text.matches("\\d{1,18}") || Long.parseLong(text) > most) {
            throw misfit(name, text, "a whole number from 0" + (most == Long.MAX_VALUE ? " up" : " to " + most));
        }
        return Long.parseLong(text);
    }

    private static boolean isFirst(Map<String, String> properties, String name, String first, String second) {
        String text = properties.getOrDefault(name, first);
        if (!text.equalsIgnoreCase(first) && !text.equalsIgnoreCase(second)) {
            throw misfit(name, text, first + " or " + second);
        }
        return text.equalsIgnoreCase(first);
    }

    private static Refusal misfit(String name, String value, String wanted) {
        return bad(name + " is " + Names.quoted(value) + ", and must be " + wanted);
    }

    private static Refusal bad(String message) {
        return new Refusal(Code.BAD_REQUEST, message);
    }
}

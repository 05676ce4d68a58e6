package dev.braid.view.server.internal.http;

/** How the JSON values of an answer are put together. These are the three forms that ksqlDB has for a query. */
enum WireFormat {
    /** One value a line. */
    LINES("", "", "\n", "", ' '),
    /** One array. */
    ARRAY("[", ",", "", "]", ' '),
    /** One array with a value on each line, where each value says whether it is the header, a row or the end. */
    TAGGED("[", ",\n", "", "]", '\n');

    final String start;
    final String between;
    final String afterEach;
    final String end;

    /** What this form's clients pass over between values. */
    final char filler;

    WireFormat(String start, String between, String afterEach, String end, char filler) {
        this.start = start;
        this.between = between;
        this.afterEach = afterEach;
        this.end = end;
        this.filler = filler;
    }
}

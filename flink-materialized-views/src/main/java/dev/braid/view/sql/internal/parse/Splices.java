package dev.braid.view.sql.internal.parse;

/** A script in which pieces are replaced, from left to right. */
final class Splices {
    private static final int LONGEST = 16 << 20;

    private final String script;
    private final StringBuilder text = new StringBuilder();
    private int done;

    Splices(String script) {
        this.script = script;
    }

    void replace(int start, int end, String replacement, Position at) {
        text.append(script, done, start).append(replacement);
        done = end;
        requireShort(text.length(), at);
    }

    String text() {
        return text + script.substring(done);
    }

    /** Variables and types may be made of each other, so a short script could double many times. */
    static void requireShort(int length, Position at) {
        if (length > LONGEST) {
            throw at.refuse("a script may have " + LONGEST + " characters, with its variables and types written out");
        }
    }
}

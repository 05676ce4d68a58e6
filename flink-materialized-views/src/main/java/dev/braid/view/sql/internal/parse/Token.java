package dev.braid.view.sql.internal.parse;

import dev.braid.connect.internal.Names;
import dev.braid.view.sql.SqlException;
import java.util.Locale;

/**
 * A word, name, literal or symbol of a script.
 *
 * @param text without its quotes, if it has any
 * @param start the offset of its first character
 * @param end the offset after its last
 */
public record Token(Kind kind, String text, int start, int end, Position at) {
    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        END
    }

    /** Whether it is this keyword or symbol. */
    boolean is(String word) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(word);
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    public String upper() {
        return text.toUpperCase(Locale.ROOT);
    }

    SqlException unexpected(String wanted) {
        return at.refuse("expected " + wanted + ", but found "
                + (kind == Kind.END ? "the end of the script" : Names.quoted(text)));
    }
}

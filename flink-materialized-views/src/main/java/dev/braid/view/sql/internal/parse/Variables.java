package dev.braid.view.sql.internal.parse;

import dev.braid.connect.spi.Names;
import dev.braid.view.server.spi.SqlLexer.Kind;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces each {@code ${name}} of a script by the value that the last {@code DEFINE} before it gave. Lines keep their
 * numbers. In quotes, a name that is not defined is ordinary text.
 */
final class Variables {
    private static final Pattern REFERENCE = Pattern.compile("(\\$?)\\$\\{([\\p{L}_][\\p{L}\\p{N}_]*+)}");

    /** Outside quotes a value cannot end the statement or open a comment. */
    private static final Pattern NAME_OR_LITERAL =
            Pattern.compile("-?[\\p{L}\\p{N}_.]++|'(?:[^']|'')*+'|`[^`]++`|\"[^\"]++\"");

    private final Map<String, String> values = new HashMap<>();
    private final Splices result;
    private final String script;

    private Variables(String script) {
        this.script = script;
        this.result = new Splices(script);
    }

    static String expand(String script) {
        return script.contains("${") ? new Variables(script).expand() : script;
    }

    private String expand() {
        TokenCursor in = new TokenCursor(Token.allOf(script));
        Matcher reference = REFERENCE.matcher(script);
        while (in.peek().kind() != Kind.END) {
            Token token = in.next();
            if (token.kind() == Kind.STRING || token.kind() == Kind.QUOTED_NAME) {
                quoted(token, in);
            } else if (token.is("{")
                    && in.peek(-2).text().endsWith("$")
                    && in.peek(-2).end() == token.start()) {
                reference.region(token.start() - 1, script.length());
                if (reference.lookingAt()) {
                    result.replace(reference.start(), reference.end(), bare(reference.group(2), token), token.at());
                }
            } else if (token.is("UNDEFINE") && in.peek(1).is(";")) {
                values.remove(in.peek().upper());
            }
        }
        return result.text();
    }

    private void quoted(Token token, TokenCursor in) {
        StringBuilder text = new StringBuilder();
        Matcher reference = REFERENCE.matcher(token.text());
        while (reference.find()) {
            String value = values.get(reference.group(2).toUpperCase(Locale.ROOT));
            boolean escaped = !reference.group(1).isEmpty();
            String replacement = value == null
                    ? reference.group()
                    : escaped ? reference.group().substring(1) : value;
            reference.appendReplacement(text, Matcher.quoteReplacement(replacement));
            Splices.requireShort(text.length(), token.at());
        }
        String expanded = reference.appendTail(text).toString();
        if (!expanded.equals(token.text())) {
            String quote = script.substring(token.start(), token.start() + 1);
            result.replace(
                    token.start(), token.end(), quote + expanded.replace(quote, quote + quote) + quote, token.at());
        }
        if (in.peek(-2).is("=") && in.peek(-4).is("DEFINE")) {
            if (expanded.contains("\n") || expanded.contains("\r")) {
                throw token.at().refuse("a variable's value must be on one line");
            }
            values.put(in.peek(-3).upper(), expanded);
        }
    }

    private String bare(String name, Token brace) {
        Position at = new Position(brace.at().line(), brace.at().column() - 1);
        String value = values.get(name.toUpperCase(Locale.ROOT));
        if (value == null) {
            throw at.refuse(
                    "there is no variable " + name + "; give it a value first, with DEFINE " + name + " = '…';");
        } else if (!NAME_OR_LITERAL.matcher(value).matches()) {
            throw at.refuse("outside quotes a variable stands for one name or value, and " + name + " is "
                    + Names.quoted(value) + "; write '${" + name + "}'");
        }
        return value;
    }
}

package dev.braid.view.server.internal.http;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.spi.SqlLexer;
import dev.braid.view.server.spi.SqlLexer.Kind;
import dev.braid.view.server.spi.SqlLexer.Token;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills in each {@code ${name}} of a query from the request's variables. As in ksqlDB, a value is one name, one literal
 * or part of either, and never more SQL.
 *
 * <p>A script's variables follow other rules, since {@code DEFINE} and {@code UNDEFINE} change them as the script goes
 * on. The two share only the lexer.
 */
final class SessionVariables {
    private static final Pattern USE = Pattern.compile("\\$\\{(\\w++)}");
    private static final Pattern BARE_VALUE =
            Pattern.compile("[\\p{L}\\p{N}_]++|[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?");

    private SessionVariables() {}

    static String fillIn(String sql, Map<String, String> variables, Allowance allowance) {
        Map<String, String> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        anyCase.putAll(variables);
        SqlLexer lexer = new SqlLexer(sql, Refusal::at);
        Token token = null;
        StringBuilder result = new StringBuilder();
        Matcher use = USE.matcher(sql);
        while (use.find()) {
            while (token == null || (token.end() <= use.start() && token.kind() != Kind.END)) {
                token = lexer.next();
            }
            String value =
                    variables.containsKey(use.group(1)) ? variables.get(use.group(1)) : anyCase.get(use.group(1));
            boolean inComment = token.start() > use.start();
            boolean inQuotes = token.kind() == Kind.STRING || token.kind() == Kind.QUOTED_NAME;
            if (inComment || (inQuotes && value == null)) {
                continue;
            } else if (value == null) {
                throw Refusal.at(token.line(), token.column(), "sessionVariables gives no value for " + use.group());
            }
            String text = inQuotes ? escaped(value, sql.charAt(token.start())) : whole(value, use.group(), token);
            use.appendReplacement(result, Matcher.quoteReplacement(text));
            if (result.length() > Endpoints.LARGEST_REQUEST) {
                throw Endpoints.tooLarge();
            }
            allowance.parse(result.length());
        }
        return use.appendTail(result).toString();
    }

    private static String escaped(String text, char quote) {
        return text.replace(String.valueOf(quote), String.valueOf(quote).repeat(2));
    }

    private static String whole(String value, String use, Token at) {
        if (BARE_VALUE.matcher(value).matches()) {
            return value;
        }
        for (char quote : new char[] {'\'', '"', '`'}) {
            if (value.length() > 1 && value.charAt(0) == quote && value.charAt(value.length() - 1) == quote) {
                String inner = value.substring(1, value.length() - 1);
                return quote
                        + escaped(inner.replace(String.valueOf(quote).repeat(2), String.valueOf(quote)), quote)
                        + quote;
            }
        }
        throw Refusal.at(
                at.line(), at.column(), use + " must hold one name or one value; for text, write '" + use + "'");
    }
}

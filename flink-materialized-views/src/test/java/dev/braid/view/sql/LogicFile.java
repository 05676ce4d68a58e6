package dev.braid.view.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One file of SQL Logic Test, whose statements all come before its queries. It is read as for PostgreSQL, the engine
 * nearest to the standard.
 *
 * @param tables the declarations of its tables, as a script
 */
record LogicFile(String tables, Map<String, List<SqlRow>> rows, List<Query> queries) {
    private static final String ENGINE = "postgresql";
    private static final Pattern CREATE = Pattern.compile("CREATE TABLE (\\w+) ?\\((.*)\\)");
    private static final Pattern INSERT = Pattern.compile("INSERT INTO (\\w+) ?(?:\\((.*?)\\))? VALUES ?\\((.*)\\)");

    /** {@code types} has a letter for each column; {@code expected} is one line for each value, or their hash. */
    record Query(String sql, String types, String sorting, List<String> expected) {
        boolean accepts(List<SqlRow> result) {
            List<List<String>> rows = new ArrayList<>();
            result.forEach(row -> rows.add(IntStream.range(0, types.length())
                    .mapToObj(i -> spell(row.get(i), types.charAt(i)))
                    .toList()));
            if (sorting.equals("rowsort")) {
                rows.sort((a, b) -> Arrays.compare(a.toArray(String[]::new), b.toArray(String[]::new)));
            }
            Stream<String> flat = rows.stream().flatMap(List::stream);
            List<String> values = (sorting.equals("valuesort") ? flat.sorted() : flat).toList();
            String hash = HexFormat.of()
                    .formatHex(md5(values.stream().map(value -> value + "\n").collect(Collectors.joining())));
            return expected.equals(values) || expected.equals(List.of(values.size() + " values hashing to " + hash));
        }
    }

    static LogicFile parse(String text) {
        StringBuilder script = new StringBuilder();
        Map<String, List<String>> columns = new HashMap<>();
        Map<String, List<SqlRow>> rows = new LinkedHashMap<>();
        List<Query> queries = new ArrayList<>();
        for (String record : text.replace("\r", "").split("\n\n+")) {
            List<String> lines = new ArrayList<>(
                    record.lines().filter(line -> !line.startsWith("#")).toList());
            boolean skipped = false;
            while (!lines.isEmpty() && lines.get(0).matches("(skipif|onlyif) .*")) {
                String[] condition = lines.remove(0).split(" ");
                skipped |= condition[0].equals("skipif") == condition[1].equals(ENGINE);
            }
            if (skipped || lines.size() < 2) {
                continue;
            }
            String[] head = lines.remove(0).split(" ");
            int end = lines.contains("----") ? lines.indexOf("----") : lines.size();
            String sql = String.join(" ", lines.subList(0, end));
            Matcher create = CREATE.matcher(sql);
            Matcher insert = INSERT.matcher(sql);
            if (head[0].equals("query")) {
                queries.add(new Query(
                        sql,
                        head[1],
                        head.length > 2 ? head[2] : "nosort",
                        lines.subList(Math.min(end + 1, lines.size()), lines.size())));
            } else if (create.matches()) {
                script.append(sql).append(";\n");
                columns.put(
                        create.group(1),
                        Stream.of(create.group(2).split(","))
                                .map(column -> column.strip().split(" ")[0])
                                .toList());
                rows.put(create.group(1), new ArrayList<>());
            } else if (insert.matches() && queries.isEmpty()) {
                rows.get(insert.group(1)).add(row(columns.get(insert.group(1)), insert.group(2), insert.group(3)));
            } else if (!sql.startsWith("CREATE INDEX ")) {
                throw new IllegalArgumentException("this reader does not know the statement " + sql);
            }
        }
        return new LogicFile(script.toString(), rows, queries);
    }

    private static SqlRow row(List<String> columns, String named, String literals) {
        List<String> order = named == null ? columns : List.of(named.split(", ?"));
        Object[] values = new Object[columns.size()];
        String[] cells = literals.split(", ?");
        for (int i = 0; i < cells.length; i++) {
            values[columns.indexOf(order.get(i))] = value(cells[i]);
        }
        return SqlRow.of(values);
    }

    private static Object value(String literal) {
        if (literal.startsWith("'")) {
            return literal.substring(1, literal.length() - 1);
        }
        return literal.equals("NULL") ? null : Integer.valueOf(literal);
    }

    private static String spell(Object value, char type) {
        if (value instanceof Number number && type != 'T') {
            BigDecimal exact = new BigDecimal(number.toString());
            return (type == 'I' ? exact.setScale(0, RoundingMode.DOWN) : exact.setScale(3, RoundingMode.HALF_UP))
                    .toPlainString();
        }
        return value == null ? "NULL" : value.toString();
    }

    private static byte[] md5(String text) {
        try {
            return MessageDigest.getInstance("MD5").digest(text.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}

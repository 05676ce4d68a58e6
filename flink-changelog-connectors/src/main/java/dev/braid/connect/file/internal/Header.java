package dev.braid.connect.file.internal;

import dev.braid.connect.InputException;
import java.io.IOException;
import java.io.Serializable;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a delimited file is laid out.
 *
 * @param line where the header starts; whatever is above it is a title
 * @param padded whether spaces around unquoted cells are layout and not data
 * @param trailingSeparator whether most rows end with a separator that the header lacks
 */
record Header(char separator, long line, List<String> names, boolean padded, boolean trailingSeparator)
        implements Serializable {
    private static final List<Character> SEPARATORS = List.of(',', '\t', ';', '|');

    private record Candidate(Header header, int wanted, boolean wide, long fitting) {}

    /**
     * Finds the header in the start of a file, or null if all is blank. The row and separator that show the most
     * wanted columns win; after that, the separator that splits the most rows as it splits the header.
     */
    static @Nullable Header find(String file, String sample, ToIntFunction<List<String>> countWanted)
            throws IOException {
        Comparator<Candidate> merit = Comparator.comparingInt(Candidate::wanted)
                .thenComparing(Candidate::wide)
                .thenComparingLong(Candidate::fitting)
                .thenComparingInt(candidate -> candidate.header().names().size());
        Candidate best = null;
        for (char separator : SEPARATORS) {
            Candidate candidate = candidate(file, sample, separator, countWanted);
            if (candidate != null && (best == null || merit.compare(candidate, best) > 0)) {
                best = candidate;
            }
        }
        if (best != null && !best.wide()) {
            String only = best.header().names().get(0);
            if (SEPARATORS.stream().anyMatch(separator -> Cells.hasTooMany(only, separator))) {
                throw new InputException(file + ", line " + best.header().line() + ": " + Cells.LIMIT);
            }
        }
        return best == null ? null : best.header();
    }

    /** A name for every column: an unnamed third is column_3, and a second "note" is note_2. */
    List<String> distinctNames() {
        Set<String> written = new HashSet<>(names);
        Set<String> distinct = new LinkedHashSet<>();
        Map<String, Integer> lastNumbers = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            String base = names.get(i).isEmpty() ? "column_" + (i + 1) : names.get(i);
            String name = base;
            while (distinct.contains(name) || (!name.equals(names.get(i)) && written.contains(name))) {
                name = base + "_" + (1 + lastNumbers.merge(base, 1, Integer::sum));
            }
            distinct.add(name);
        }
        return List.copyOf(distinct);
    }

    private static @Nullable Candidate candidate(
            String file, String sample, char separator, ToIntFunction<List<String>> countWanted) throws IOException {
        List<Cells.Split> rows = split(file, sample, separator, false);
        List<Cells.Split> stripped = split(file, sample, separator, true);
        if (rows.isEmpty()) {
            return null;
        }
        int usualWidth = rows.stream()
                .collect(Collectors.groupingBy(row -> row.cells().size(), Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .orElseThrow()
                .getKey();
        int leastWidth = usualWidth - (endsEmpty(rows) ? 1 : 0);
        int at = 0;
        int bestScore = -1;
        for (int i = 0; i < rows.size(); i++) {
            List<String> names = names(rows.get(i));
            int wanted = countWanted.applyAsInt(names);
            // A title is narrower than the table, or was filled out with empty cells by a spreadsheet.
            long filled = names.stream().filter(name -> !name.isEmpty()).count();
            boolean tableWide = filled * 2 > usualWidth && names.size() >= leastWidth;
            int score = 2 * wanted + (tableWide ? 1 : 0);
            if (score > bestScore) {
                at = i;
                bestScore = score;
            }
        }
        Cells.Split top = rows.get(at);
        List<String> names = names(top);
        List<Cells.Split> body = rows.subList(at + 1, rows.size());
        boolean padded = !top.cells().equals(stripped.get(at).cells())
                || (names.size() > 2 && body.size() > 1 && body.stream().allMatch(Header::spacedThroughout));
        boolean trailing = most(body, row -> row.cells().size() == names.size() + 1) && endsEmpty(body);
        long fitting = body.stream()
                .filter(row -> row.cells().size() == names.size() + (trailing ? 1 : 0))
                .count();
        Header header = new Header(separator, top.line(), names, padded, trailing);
        return new Candidate(header, bestScore / 2, names.size() > 1, fitting);
    }

    private static List<Cells.Split> split(String file, String sample, char separator, boolean padded)
            throws IOException {
        Cells cells = new Cells(new Lines(file, new StringReader(sample)), separator, padded);
        List<Cells.Split> rows = new ArrayList<>();
        for (Cells.Split row = cells.next(); row != null; row = cells.next()) {
            if (!row.blank() && !row.broken()) {
                rows.add(row);
            }
        }
        return rows;
    }

    private static List<String> names(Cells.Split row) {
        return row.cells().stream().map(String::strip).toList();
    }

    private static boolean spacedThroughout(Cells.Split row) {
        return row.cells().size() > 1 && row.cells().stream().skip(1).allMatch(cell -> cell.startsWith(" "));
    }

    private static boolean endsEmpty(List<Cells.Split> rows) {
        return most(rows, row -> row.cells().get(row.cells().size() - 1).isBlank());
    }

    private static boolean most(List<Cells.Split> rows, Predicate<Cells.Split> test) {
        return rows.stream().filter(test).count() * 2 > rows.size();
    }
}

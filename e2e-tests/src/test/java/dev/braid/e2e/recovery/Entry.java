package dev.braid.e2e.recovery;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One row of an input. Stored savepoints hold this class by name.
 *
 * @param id its place among the rows of all inputs
 * @param ref the key that it refers to; null in a table's delete
 */
public record Entry(int id, int input, String key, @Nullable String ref, long time) {
    static final int LEFT = 0;
    static final int RIGHT = 1;
    static final int CHILDREN = 2;
    static final int PARENTS = 3;

    /** No row is further than this behind its id. */
    static final int DISORDER = 12;

    /** The right input ends here, long before the others. */
    static final int END_OF_RIGHT = 2_500;

    static final int KEYS = 24;

    /** The same for ever: stored savepoints were taken part of the way through it. */
    static final List<Entry> ALL = generate();

    private static List<Entry> generate() {
        Random random = new Random(2026);
        List<Entry> entries = new ArrayList<>();
        for (int id = 0; id < 4_200; id++) {
            int input = random.nextInt(4);
            input = input == RIGHT && id >= END_OF_RIGHT ? LEFT : input;
            boolean table = input >= CHILDREN;
            String ref = table && random.nextInt(5) == 0 ? null : "k" + random.nextInt(KEYS + 3);
            entries.add(
                    new Entry(id, input, "k" + random.nextInt(KEYS), ref, table ? id : id - random.nextInt(DISORDER)));
        }
        return List.copyOf(entries);
    }

    static List<Entry> of(List<Entry> entries, int input) {
        return entries.stream().filter(entry -> entry.input == input).toList();
    }

    /** The table that an input's changes fold to. */
    static Map<String, Entry> fold(List<Entry> entries, int input) {
        Map<String, Entry> table = new TreeMap<>();
        of(entries, input).forEach(entry -> table.compute(entry.key, (key, old) -> entry.ref == null ? null : entry));
        return table;
    }

    static String pair(@Nullable Entry left, @Nullable Entry right) {
        return (left == null ? "-" : left.id) + "+" + (right == null ? "-" : right.id);
    }
}

package dev.braid.inspect.internal;

import dev.braid.engine.types.Varints;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * Which entries of one key group's {@code KeyedLog} are alive, in a bit for each. Its journal lists an entry's number
 * when it is written and again when it dies.
 */
final class LiveEntries {
    static final int JOURNAL_SLOT = 1;

    private static final int PRINT_BYTES = 3;
    private static final int BLOCK = 1 << 14;

    private final Map<Long, BitSet> blocks = new HashMap<>();

    /** A note's id is a sequence number and then, for each entry, a print and the step to its number. */
    void note(byte[] id) {
        long number = 0;
        for (int at = 1 + id[0]; at < id.length; at = Varints.skip(id, at + PRINT_BYTES)) {
            number += Varints.unzigzag(Varints.read(id, at + PRINT_BYTES));
            blocks.computeIfAbsent(number / BLOCK, block -> new BitSet()).flip((int) (number % BLOCK));
        }
    }

    boolean has(long number) {
        BitSet block = blocks.get(number / BLOCK);
        return block != null && block.get((int) (number % BLOCK));
    }
}

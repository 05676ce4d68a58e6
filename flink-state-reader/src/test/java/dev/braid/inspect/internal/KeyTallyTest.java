package dev.braid.inspect.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.keys.Key;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTallyTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void isExactWithMemoryForAFewOfTheKeys(long seed) throws IOException {
        Random random = new Random(seed);
        StoredSerializer unused = new StoredSerializer(
                new BackendHeader(new byte[0]), 0, getClass().getClassLoader(), "");
        List<RawRow> rows = new ArrayList<>();
        Map<Key, Long> counts = new HashMap<>();
        for (int i = 0; i < 5_000; i++) {
            Key key =
                    Key.of(ByteBuffer.allocate(4).putInt(random.nextInt(2_000)).array());
            rows.add(new RawRow("left", key, i, 10, () -> new byte[0], EntryLayout.BUFFER, unused));
            counts.merge(key, 1L, Long::sum);
        }
        KeyTally tally = new KeyTally(300, 20_000);
        List<RawRow> observed = new ArrayList<>();
        int[] scans = {0};

        tally.count(
                visitor -> {
                    scans[0]++;
                    rows.forEach(visitor);
                },
                observed::add);

        assertThat(scans[0]).isBetween(16, 64);
        assertThat(observed).isEqualTo(rows);
        assertThat(tally.heaviest("left"))
                .isEqualTo(counts.entrySet().stream()
                        .map(count -> new KeyTally.Weight(count.getKey(), count.getValue(), 10 * count.getValue()))
                        .sorted(Comparator.comparingLong(KeyTally.Weight::rows)
                                .reversed()
                                .thenComparing(KeyTally.Weight::key))
                        .limit(300)
                        .toList());
    }
}

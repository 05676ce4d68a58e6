package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.ms;
import static dev.braid.join.Words.unbounded;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.Retention;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;

/** The unbounded join under processing-time TTLs, against two lists that forget nothing. */
class ClockRetentionPropertiesTest {

    private static final class Stored {
        final String row;
        long touched;

        Stored(String row, long touched) {
            this.row = row;
            this.touched = touched;
        }
    }

    private record Side(long ttl, boolean sinceAccess, List<Stored> rows) {
        Side(SplittableRandom random) {
            this(random.nextLong(1, 200), random.nextBoolean(), new ArrayList<>());
        }

        Retention retention() {
            Retention retention = Retention.processingTime(ms(ttl));
            return sinceAccess ? retention.sinceLastAccess() : retention;
        }

        List<String> partnersOf(String row, long now) {
            List<String> partners = new ArrayList<>();
            for (Stored stored : rows) {
                if (Words.key(stored.row).equals(Words.key(row)) && now < stored.touched + ttl) {
                    partners.add(stored.row);
                    stored.touched = sinceAccess ? now : stored.touched;
                }
            }
            return partners;
        }
    }

    @Property(tries = 30, seed = "7", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    void aRowPairsWithExactlyThoseAliveAndAllAreFreedInTheEnd(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Side left = new Side(random);
        Side right = new Side(random);
        int keys = 1 + random.nextInt(12);
        DriverOptions options = STEADY.set(PipelineOptions.MAX_PARALLELISM, 4)
                .set(BraidOptions.PAGE_SIZE, MemorySize.parse("64b"))
                .set(BraidOptions.CACHE_SIZE, MemorySize.parse(random.nextBoolean() ? "1b" : "16kb"));
        try (var join = drive(
                options,
                (l, r) -> unbounded(l, r)
                        .retainLeft(left.retention())
                        .retainRight(right.retention())
                        .inner(Words::pair))) {
            long now = 0;
            for (int step = 0; step < 200; step++) {
                now += random.nextInt(random.nextInt(30) == 0 ? 150 : 5);
                join.processingTime(now);
                String row = random.nextInt(keys) + ":" + step;
                if (random.nextBoolean()) {
                    left.rows().add(new Stored(row, now));
                    join.left(row, step)
                            .expect(right.partnersOf(row, now).stream()
                                    .map(partner -> Words.pair(row, partner))
                                    .toArray(String[]::new));
                } else {
                    right.rows().add(new Stored(row, now));
                    join.right(row, step)
                            .expect(left.partnersOf(row, now).stream()
                                    .map(partner -> Words.pair(partner, row))
                                    .toArray(String[]::new));
                }
                if (random.nextInt(40) == 0) {
                    join.restore(same -> same.parallelism(1 + random.nextInt(3)));
                }
            }
            long longest = Math.max(left.ttl(), right.ttl());
            assertThat(join.processingTime(now + longest + longest / 16).stateEntries())
                    .isEmpty();
        }
    }
}

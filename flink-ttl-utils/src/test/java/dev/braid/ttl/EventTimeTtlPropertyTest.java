package dev.braid.ttl;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.Types;

/** The model knows nothing of watermarks or restores, so agreeing with it means that they change no answer. */
class EventTimeTtlPropertyTest {
    private static final int KEYS = 3;

    @Property(tries = 150, seed = "1", shrinking = ShrinkingMode.OFF)
    void agreesWithTheModelOnTheHeap(@ForAll long seed) throws Exception {
        new Trial(Backend.HEAP, seed).run();
    }

    @Property(tries = 15, seed = "2", shrinking = ShrinkingMode.OFF)
    void agreesWithTheModelOnRocksDb(@ForAll long seed) throws Exception {
        new Trial(Backend.ROCKSDB, seed).run();
    }

    private record States(ValueState<String> value, ListState<String> list, MapState<Integer, String> map) {}

    /** {@code slot} is a map's key, and zero otherwise. */
    private static final class Entry {
        final int slot;
        final String value;
        long time;

        Entry(int slot, String value, long time) {
            this.slot = slot;
            this.value = value;
            this.time = time;
        }

        @Override
        public String toString() {
            return value + " of " + time;
        }
    }

    private static final class Trial {
        private final Backend backend;
        private final Random random;
        private final long ttl;
        private final Retention retention;
        private final Map<String, List<Entry>> model = new HashMap<>();
        private final List<String> expiredInModel = new ArrayList<>();
        private final List<String> expired = new ArrayList<>();
        private ScriptedOperator<States> operator;
        private String key;
        private long now;

        Trial(Backend backend, long seed) {
            this.backend = backend;
            random = new Random(seed);
            ttl = 1 + random.nextInt(120);
            Retention sinceWrite = Retention.eventTime(Duration.ofMillis(ttl));
            retention = random.nextBoolean() ? sinceWrite : sinceWrite.sinceLastAccess();
        }

        void run() throws Exception {
            ScriptedOperator.Declaration<States> declaration = function -> {
                EventTimeTtl<String, String> states = EventTimeTtl.of(function);
                return new States(
                        states.value("value", Types.STRING, retention, this::onExpiry),
                        states.list("list", Types.STRING, retention, this::onExpiry),
                        states.map("map", Types.INT, Types.STRING, retention, (e, c) -> onExpiry(e.getValue(), c)));
            };
            operator = new ScriptedOperator<>(backend, declaration);
            try {
                int disorder = 1 + random.nextInt(100);
                int rowsPerWatermark = List.of(1, 10, 1_000).get(random.nextInt(3));
                long earliest = -200;
                for (int row = 0; row < 300; row++) {
                    earliest += random.nextInt(4);
                    if (random.nextInt(rowsPerWatermark) == 0) {
                        advanceTo(earliest);
                    }
                    if (random.nextInt(150) == 0) {
                        assertThat(operator.results()).doesNotHaveDuplicates();
                        operator = operator.restoreAs(backend, declaration);
                    }
                    key = "k" + random.nextInt(KEYS);
                    now = earliest + random.nextInt(disorder);
                    String value = key + "v" + row;
                    operator.write(key, now, states -> act(states, value));
                }
                advanceTo(earliest + disorder + 2 * ttl);
                assertThat(operator.results()).doesNotHaveDuplicates();
                model.values().forEach(left -> left.forEach(entry -> expiredInModel.add(entry.toString())));
                assertThat(expired).containsExactlyInAnyOrderElementsOf(expiredInModel);
                assertThat(operator.stored()).isZero();
                assertThat(operator.harness.numEventTimeTimers()).isZero();
            } finally {
                operator.close();
            }
        }

        private void onExpiry(String value, ExpiryCallback.Context<String, String> context) {
            assertThat(value).startsWith(context.key());
            assertThat(context.timestamp() - context.refreshedAt()).isBetween(ttl + 1, ttl + Math.max(1, ttl / 16));
            expired.add(value + " of " + context.refreshedAt());
            context.collect(value);
        }

        private void advanceTo(long watermark) throws Exception {
            assertThat(operator.harness.numEventTimeTimers()).isLessThanOrEqualTo(3 * KEYS);
            operator.watermark(watermark);
            List<String> overdue = model.values().stream()
                    .flatMap(List::stream)
                    .filter(entry -> entry.time + ttl + Math.max(1, ttl / 16) <= watermark)
                    .map(Entry::toString)
                    .toList();
            assertThat(expired.containsAll(overdue)).as("%s expired", overdue).isTrue();
        }

        private void act(States states, String value) throws Exception {
            int slot = random.nextInt(5);
            Predicate<Entry> inSlot = entry -> entry.slot == slot;
            switch (random.nextInt(20)) {
                case 0, 1 -> {
                    states.value.update(value);
                    replace("value", 0, value);
                }
                case 2, 3 -> assertThat(states.value.value()).isEqualTo(readOne("value", entry -> true));
                case 4 -> {
                    states.value.clear();
                    drop("value", entry -> true);
                }
                case 5, 6 -> {
                    states.list.add(value);
                    entries("list").add(new Entry(0, value, now));
                }
                case 7 -> {
                    states.list.addAll(List.of(value + "a", value + "b"));
                    entries("list").addAll(List.of(new Entry(0, value + "a", now), new Entry(0, value + "b", now)));
                }
                case 8, 9 -> assertThat(states.list.get()).containsExactlyElementsOf(read("list", entry -> true));
                case 10 -> {
                    List<String> values = slot == 0 ? List.of() : List.of(value);
                    states.list.update(values);
                    drop("list", entry -> true);
                    values.forEach(each -> entries("list").add(new Entry(0, each, now)));
                }
                case 11, 12, 13 -> {
                    states.map.put(slot, value);
                    replace("map", slot, value);
                }
                case 14 -> assertThat(states.map.get(slot)).isEqualTo(readOne("map", inSlot));
                case 15 -> {
                    assertThat(states.map.isEmpty())
                            .isEqualTo(entries("map").stream().noneMatch(this::isAlive));
                    assertThat(states.map.contains(slot)).isEqualTo(readOne("map", inSlot) != null);
                }
                case 16 -> {
                    states.map.remove(slot);
                    drop("map", inSlot);
                }
                case 17 -> {
                    List<String> seen = new ArrayList<>();
                    states.map.values().forEach(seen::add);
                    assertThat(seen).containsExactlyInAnyOrderElementsOf(read("map", entry -> true));
                }
                case 18 -> editWhileIterating(states.map, slot, value);
                default -> {
                    (slot % 2 == 0 ? states.map : states.list).clear();
                    drop(slot % 2 == 0 ? "map" : "list", entry -> true);
                }
            }
        }

        private void editWhileIterating(MapState<Integer, String> map, int slot, String value) throws Exception {
            read("map", entry -> true);
            boolean looksAhead = random.nextBoolean();
            for (Iterator<Map.Entry<Integer, String>> all = map.iterator(); all.hasNext(); ) {
                Map.Entry<Integer, String> entry = all.next();
                int found = entry.getKey();
                if (found == slot) {
                    entry.setValue(value);
                    replace("map", slot, value);
                } else if (found > slot) {
                    if (looksAhead) {
                        all.hasNext();
                    }
                    all.remove();
                    drop("map", each -> each.slot == found);
                }
            }
        }

        private List<Entry> entries(String state) {
            return model.computeIfAbsent(key + state, absent -> new ArrayList<>());
        }

        private boolean isAlive(Entry entry) {
            return now <= entry.time + ttl;
        }

        private List<String> read(String state, Predicate<Entry> wanted) {
            List<Entry> found =
                    entries(state).stream().filter(wanted).filter(this::isAlive).toList();
            if (retention.refreshesOnAccess()) {
                found.forEach(entry -> entry.time = Math.max(entry.time, now));
            }
            return found.stream().map(entry -> entry.value).toList();
        }

        private String readOne(String state, Predicate<Entry> wanted) {
            return read(state, wanted).stream().findFirst().orElse(null);
        }

        private void replace(String state, int slot, String value) {
            long time = entries(state).stream()
                    .filter(entry -> entry.slot == slot)
                    .mapToLong(entry -> entry.time)
                    .reduce(now, Math::max);
            drop(state, entry -> entry.slot == slot);
            entries(state).add(new Entry(slot, value, time));
        }

        private void drop(String state, Predicate<Entry> unwanted) {
            entries(state).stream()
                    .filter(unwanted.and(entry -> !isAlive(entry)))
                    .forEach(entry -> expiredInModel.add(entry.toString()));
            entries(state).removeIf(unwanted);
        }
    }
}

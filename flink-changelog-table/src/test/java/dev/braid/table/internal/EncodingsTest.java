package dev.braid.table.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.table.Change;
import dev.braid.table.spi.Marks;
import dev.braid.table.spi.SortKeys;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

class EncodingsTest {
    @Property(seed = "1")
    void numbersSortAsTheyCompare(@ForAll long a, @ForAll long b, @ForAll double x, @ForAll double y) {
        assertSortAlike(a, b);
        assertSortAlike((int) a, (int) b);
        assertSortAlike(x, y);
        assertSortAlike(x, Double.NEGATIVE_INFINITY);
        assertSortAlike(Double.NaN, y);
    }

    @Property(seed = "2")
    void decimalsSortWhateverTheirScale(
            @ForAll BigInteger a, @ForAll @IntRange(min = -3, max = 3) int scale, @ForAll BigDecimal b) {
        assertSortAlike(new BigDecimal(a, scale), b);
        assertSortAlike(b, b.setScale(b.scale() + 2));
    }

    @Property(seed = "3")
    void textSortsAndEndsItself(@ForAll String a, @ForAll String b) {
        assertSortAlike(a, b);
        assertSortAlike(a, a + b);
        byte[] shorter = SortKeys.of(a);
        assertThat(Arrays.copyOf(SortKeys.of(a + '\0' + b), shorter.length)).isNotEqualTo(shorter);
    }

    @Property(seed = "4")
    void timesSort(@ForAll long a, @ForAll long b) {
        Instant first = Instant.EPOCH.plusNanos(a);
        Instant second = Instant.EPOCH.plusNanos(b);
        assertSortAlike(first, second);
        assertSortAlike(Duration.ofNanos(a), Duration.ofNanos(b));
        assertSortAlike(
                LocalDateTime.ofInstant(first, ZoneOffset.UTC), LocalDateTime.ofInstant(second, ZoneOffset.UTC));
    }

    @Property(seed = "5")
    void marksKeepEveryValue(@ForAll long value) {
        assertThat(Marks.unpack(Marks.pack(value))).isEqualTo(value);
        assertThat(Marks.pack(value) == 0).isEqualTo(value == Long.MIN_VALUE);
    }

    @Property(seed = "6")
    void changesSurviveTheirSerializer(@ForAll Change.Kind kind, @ForAll long version, @ForAll boolean snapshot)
            throws IOException {
        Change<Integer, String> plain = kind == Change.Kind.UPSERT
                ? Change.upsert(1, "a")
                : kind == Change.Kind.DELETE ? Change.delete(1) : Change.truncate();
        Change<Integer, String> change = (snapshot ? plain.asSnapshot() : plain).withVersion(version);
        var serializer = Change.type(Types.INT, Types.STRING).createSerializer(new SerializerConfigImpl());
        DataOutputSerializer out = new DataOutputSerializer(32);
        serializer.serialize(change, out);
        assertThat(serializer.deserialize(new DataInputDeserializer(out.getCopyOfBuffer())))
                .isEqualTo(change);
        assertThat(serializer.copy(change)).isEqualTo(change);
    }

    private static <T extends Comparable<? super T>> void assertSortAlike(T a, T b) {
        assertThat(Integer.signum(Arrays.compareUnsigned(SortKeys.of(a), SortKeys.of(b))))
                .as("%s against %s", a, b)
                .isEqualTo(Integer.signum(a.compareTo(b)));
    }
}

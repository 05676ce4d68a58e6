package dev.braid.flinksql.internal.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Random;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

class SqlKeySerializerTest {
    /** A key that reads back whole shares its bytes with no other. */
    @Test
    void everyKeyReadsBack() throws IOException {
        RowDataSerializer flinks = serializer(
                DataTypes.BIGINT(),
                DataTypes.STRING(),
                DataTypes.DECIMAL(30, 2),
                DataTypes.TIMESTAMP(9),
                DataTypes.ARRAY(DataTypes.TINYINT()),
                DataTypes.ROW(DataTypes.BYTES()));
        Random random = new Random(1);
        for (int i = 0; i < 500; i++) {
            GenericRowData row = GenericRowData.of(
                    random.nextLong() >> random.nextInt(64),
                    StringData.fromString("é\0x".repeat(random.nextInt(1 << random.nextInt(10)))),
                    DecimalData.fromBigDecimal(new BigDecimal(new BigInteger(random.nextInt(90), random), 2), 30, 2),
                    TimestampData.fromEpochMillis(random.nextInt(), random.nextInt(1_000_000)),
                    new GenericArrayData(new byte[random.nextInt(20)]),
                    GenericRowData.of((Object) new byte[random.nextInt(20)]));
            row.setField(random.nextInt(row.getArity()), null);
            BinaryRowData key = flinks.toBinaryRow(row);
            var bytes = new DataInputDeserializer(SqlKeySerializer.pack(key));

            assertThat(new SqlKeySerializer(flinks).deserialize(bytes)).isEqualTo(key);
            assertThat(bytes.available()).isZero();
        }
    }

    @Test
    void anIdTakesAFewBytes() {
        BinaryRowData key = serializer(DataTypes.BIGINT()).toBinaryRow(GenericRowData.of(0x010203L));

        assertThat(SqlKeySerializer.pack(key)).containsExactly(2, 0, 3, 1, 2, 3);
    }

    private static RowDataSerializer serializer(DataType... fields) {
        return new RowDataSerializer((RowType) DataTypes.ROW(fields).getLogicalType());
    }
}

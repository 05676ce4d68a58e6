package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.join.IntervalJoin;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import javax.tools.ToolProvider;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.formats.avro.typeutils.AvroSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Avro rows that lie untouched in their pages through two upgrades come out in the newest schema. */
class AvroEvolutionTest {
    private static final Inlet<String> HELD = new Inlet<>("held", Types.STRING);
    private static final Inlet<String> PROBES = new Inlet<>("probes", Types.STRING);
    private static final Outlet<String> RESULTS = new Outlet<>("results");

    /** What Avro's compiler would generate, at its shortest. */
    private static final String CLASS = """
            import org.apache.avro.Schema;
            public class Row extends org.apache.avro.specific.SpecificRecordBase {
                public static final Schema SCHEMA$ = new Schema.Parser().parse("%s");
                private final Object[] values = new Object[SCHEMA$.getFields().size()];
                public Schema getSchema() { return SCHEMA$; }
                public Object get(int field) { return values[field]; }
                public void put(int field, Object value) { values[field] = value; }
            }
            """;

    private final ClassLoader ownLoader = Thread.currentThread().getContextClassLoader();

    @TempDir
    Path folder;

    @AfterEach
    void resetLoader() {
        Thread.currentThread().setContextClassLoader(ownLoader);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fieldsComeGoAndWiden(boolean rocksDb) throws Exception {
        DriverOptions options = DriverOptions.defaults().restoreBetweenInputs(false);
        var first = load(fields().requiredString("id").optionalInt("old").endRecord());
        try (var job = PipelineDriver.start(rocksDb ? options.onRocksDb() : options, wiring -> define(wiring, first))) {
            for (int time = 0; time < 2_000; time++) {
                job.send(HELD, "a", time);
            }
            var second = load(fields().name("count")
                    .type()
                    .intType()
                    .intDefault(7)
                    .requiredString("id")
                    .endRecord());
            job.upgrade(wiring -> define(wiring, second));
            var third = load(fields().requiredString("id")
                    .name("count")
                    .type()
                    .longType()
                    .longDefault(0)
                    .optionalString("note")
                    .endRecord());
            job.upgrade(wiring -> define(wiring, third));
            job.send(PROBES, "a", 2_000);

            assertThat(job.take(RESULTS))
                    .extracting(Emitted::value)
                    .hasSize(2_000)
                    .containsOnly("{\"id\": \"a\", \"count\": 7, \"note\": null}");
        }
    }

    private static SchemaBuilder.FieldAssembler<Schema> fields() {
        return SchemaBuilder.record("Row").fields();
    }

    /** Compiles the class, and makes its loader the job's. */
    private Class<? extends SpecificRecordBase> load(Schema schema) throws Exception {
        Path classes = Files.createTempDirectory(folder, "classes");
        Path source = Files.writeString(
                classes.resolve("Row.java"), CLASS.formatted(schema.toString().replace("\"", "\\\"")));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        ClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, ownLoader);
        Thread.currentThread().setContextClassLoader(loader);
        return loader.loadClass("Row").asSubclass(SpecificRecordBase.class);
    }

    private static <T extends SpecificRecordBase> void define(Wiring wiring, Class<T> type) {
        DataStream<T> held = wiring.input(HELD)
                .map(
                        id -> {
                            T row = type.getConstructor().newInstance();
                            row.put("id", id);
                            return row;
                        },
                        new Specific<>(type));
        wiring.output(
                RESULTS,
                IntervalJoin.of(held, wiring.input(PROBES))
                        .on(row -> row.get("id").toString(), probe -> probe, Types.STRING)
                        .between(Duration.ZERO, Duration.ofHours(1))
                        .uid("join")
                        .inner((row, probe) -> row.toString())
                        .output());
    }

    /** {@code AvroTypeInfo} wants a public field for each of the schema's, and then gives this same serializer. */
    private static final class Specific<T> extends OpaqueTypeInfo<T> {
        private static final long serialVersionUID = 1L;

        Specific(Class<T> type) {
            super(type);
        }

        @Override
        public TypeSerializer<T> createSerializer(SerializerConfig config) {
            return new AvroSerializer<>(getTypeClass());
        }
    }
}

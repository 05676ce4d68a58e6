package dev.braid.connect.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.avro.registry.confluent.shaded.io.confluent.kafka.schemaregistry.client.CachedSchemaRegistryClient;
import org.apache.flink.avro.shaded.org.apache.avro.Schema;
import org.apache.flink.avro.shaded.org.apache.avro.generic.GenericDatumReader;
import org.apache.flink.avro.shaded.org.apache.avro.generic.GenericDatumWriter;
import org.apache.flink.avro.shaded.org.apache.avro.generic.GenericRecord;
import org.apache.flink.avro.shaded.org.apache.avro.generic.GenericRecordBuilder;
import org.apache.flink.avro.shaded.org.apache.avro.io.DecoderFactory;
import org.apache.flink.avro.shaded.org.apache.avro.io.EncoderFactory;
import org.apache.flink.formats.avro.registry.confluent.ConfluentSchemaRegistryCoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bytes exchanged with Confluent's own clients: the Java one live, and the JavaScript one through clients/. */
class ConfluentClientTest extends WithRegistry {
    private static final String PROTOBUF_ORDER = "{'id':18446744073709551615,'customer':{'name':'Zoë','tier':'GOLD'},"
            + "'total':-123.45,'day':'1969-12-31','placed':'2024-01-31T12:00:00.123456789Z',"
            + "'clock':'12:00:00.000000005','wait':'PT-1.5S','tags':['a','b'],'weights':{'x':'NaN','y':0.5},"
            + "'coupon':0,'note':null,'quantity':0,'more':{'a':[1.0,null,'b']},'card':'','account':null}";

    private static String text(String name) throws IOException {
        try (InputStream in = ConfluentClientTest.class.getResourceAsStream("/clients/" + name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static String theirs(String name) throws IOException {
        return JsonRecord.parse(text("from-confluent.json")).text(name);
    }

    /** Their registry numbered the schema differently. */
    private static byte[] theirs(String name, int id) throws IOException {
        return ByteBuffer.wrap(Base64.getDecoder().decode(theirs(name)))
                .putInt(1, id)
                .array();
    }

    private int register(String type, String reference, String customer, String order) {
        registry.register(reference, type, customer);
        return registry.register("orders-value", type, order, reference);
    }

    private byte[] withLatest(JsonRecord row) {
        return RegistryFormat.of(kafka, JsonRecord.class)
                .forTopic("orders", false)
                .serialize(row);
    }

    private List<String> columns(String message) {
        return RegistryFormats.load()
                .describe(kafka.properties(), new RegistryFormats.Subject("orders", false, null, message))
                .fields()
                .stream()
                .map(field -> field.name() + " " + field.type())
                .toList();
    }

    @Test
    void avroWithAReference() throws IOException {
        int id = register("AVRO", "shop.Customer", text("customer.avsc"), text("order.avsc"));
        JsonRecord order = row("{'id':9007199254740000,'customer':{'name':'Zoë','tier':'GOLD'},'total':-123.45,"
                + "'day':'1969-12-31','placed':'2024-01-31T12:00:00.123456Z','clock':'12:34:56.789','tags':['a','b'],"
                + "'weights':{'x':2.0,'y':0.5},'note':null,'either':'text','parent':{'id':1,'customer':{'name':'',"
                + "'tier':'PLAIN'},'total':0.00,'day':'1970-01-01','placed':'1970-01-01T00:00:00Z','clock':'00:00:00',"
                + "'tags':[],'weights':{},'note':'first','either':7,'parent':null}}");

        assertThat(read(theirs("avro", id))).isEqualTo(order);
        assertThat(read(withLatest(order))).isEqualTo(order);
        assertThat(columns(null))
                .startsWith(
                        "id BIGINT",
                        "customer STRUCT<`name` VARCHAR, `tier` VARCHAR>",
                        "total DECIMAL(10, 2)",
                        "day DATE",
                        "placed TIMESTAMP",
                        "clock TIME");
    }

    @Test
    void jsonSchemaWithAReference() throws IOException {
        int id = register("JSON", "customer.json", text("customer.json"), text("order.json"));
        JsonRecord order = row("{'id':7,'customer':{'name':'Zoë','since':'2024-01-31'},'total':-123.45,"
                + "'placed':'2024-01-31T12:00:00.123456789Z','extra':[1]}");

        assertThat(read(theirs("json", id))).isEqualTo(order);
        assertThat(withLatest(order)).isEqualTo(theirs("json", id));
        assertThat(columns(null))
                .containsExactly(
                        "id BIGINT",
                        "customer STRUCT<`name` VARCHAR, `since` DATE>",
                        "total DECIMAL(10, 2)",
                        "placed TIMESTAMP");
        assertThatThrownBy(() -> withLatest(row("{'customer':{}}"))).hasMessageContaining("required property 'name'");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void protobufWithAReference(boolean asText) throws IOException {
        int id = asText
                ? register("PROTOBUF", "customer.proto", text("customer.proto"), text("order.proto"))
                : register("PROTOBUF", "customer.proto", theirs("customerDescriptor"), theirs("orderDescriptor"));

        assertThat(read(theirs("protobuf", id))).isEqualTo(row(PROTOBUF_ORDER));
        assertThat(columns("shop.Order"))
                .startsWith(
                        "id DECIMAL(20, 0)",
                        "customer STRUCT<`name` VARCHAR, `tier` VARCHAR>",
                        "total DECIMAL(10, 2)",
                        "day DATE",
                        "placed TIMESTAMP")
                .contains("coupon INTEGER");
        SerializationSchema<JsonRecord> orders = RegistryFormats.load()
                .writer(
                        kafka.properties(),
                        SchemaType.PROTOBUF,
                        new RegistryFormats.Subject("orders", false, id, "shop.Order"),
                        List.of());
        assertThat(read(orders.serialize(row(PROTOBUF_ORDER)))).isEqualTo(row(PROTOBUF_ORDER));
    }

    @Test
    void aNestedMessageIsFoundByItsIndexes() throws IOException {
        int id = register("PROTOBUF", "customer.proto", text("customer.proto"), text("order.proto"));
        JsonRecord line = row("{'sku':'x','count':-3}");
        SerializationSchema<JsonRecord> lines = RegistryFormats.load()
                .writer(
                        kafka.properties(),
                        SchemaType.PROTOBUF,
                        new RegistryFormats.Subject("orders", false, id, "shop.Order.Line"),
                        List.of());

        assertThat(read(theirs("nestedProtobuf", id))).isEqualTo(line);
        assertThat(lines.serialize(line)).isEqualTo(theirs("nestedProtobuf", id));
    }

    @Test
    void whatBraidWritesIsWhatTheJavaScriptClientHasRead() throws IOException {
        List<RegistryFormats.Field> fields = List.of(
                new RegistryFormats.Field("id", ColumnType.of(Kind.BIGINT)),
                new RegistryFormats.Field("who", ColumnType.of(Kind.VARCHAR)),
                new RegistryFormats.Field("note", ColumnType.of(Kind.VARCHAR)),
                new RegistryFormats.Field("total", new ColumnType(Kind.DECIMAL, 10, 2)),
                new RegistryFormats.Field("day", ColumnType.of(Kind.DATE)),
                new RegistryFormats.Field("at", ColumnType.of(Kind.TIMESTAMP)));
        JsonRecord sale = row("{'id':7,'who':'Zoë','note':null,'total':-123.45,'day':'1969-12-31',"
                + "'at':'2024-01-31T12:00:00.123456Z'}");
        Map<String, JsonRecord> written = new LinkedHashMap<>();
        for (SchemaType type : SchemaType.values()) {
            byte[] bytes = RegistryFormats.load()
                    .writer(kafka.properties(), type, new RegistryFormats.Subject("sales", false, null, null), fields)
                    .serialize(sale);
            // Each is the first schema of the client's registry.
            String first = Base64.getEncoder()
                    .encodeToString(ByteBuffer.wrap(bytes).putInt(1, 1).array());
            written.put(
                    type.name(),
                    JsonRecord.of(new TreeMap<>(Map.of("schema", registry.latest("sales-value"), "bytes", first))));
        }
        Files.writeString(
                Path.of("target", "from-braid.json"), JsonRecord.of(written).toString());
        JsonRecord exchanged = JsonRecord.parse(text("from-braid.json"));

        written.forEach((type, ours) -> {
            assertThat(ours.text("schema")).isEqualTo(exchanged.text(type + ".schema"));
            assertThat(ours.text("bytes")).isEqualTo(exchanged.text(type + ".bytes"));
        });
        assertThat(exchanged.get("AVRO.read"))
                .isEqualTo(row("{'id':7,'who':'Zoë','note':null,'total':{'type':'Buffer','data':[207,199]},"
                        + "'day':-1,'at':1706702400123456}"));
        assertThat(exchanged.get("PROTOBUF.read"))
                .isEqualTo(row("{'id':'7','who':'Zoë','total':{'value':'z8c=','precision':10,'scale':2},"
                        + "'day':{'year':1969,'month':12,'day':31},'at':'2024-01-31T12:00:00.123456Z'}"));
        assertThat(exchanged.get("JSON.read")).isEqualTo(sale);
    }

    public record Visit(long id, String page) {}

    @Test
    void theJavaClientAndBraidReadEachOtherThroughOneRegistry() throws IOException {
        var coder =
                new ConfluentSchemaRegistryCoder("theirs-value", new CachedSchemaRegistryClient(registry.url(), 10));
        RegistryFormat<Visit> format = RegistryFormat.of(kafka, Visit.class);

        InputStream ours =
                new ByteArrayInputStream(format.forTopic("ours", false).serialize(new Visit(-5, "/é")));
        GenericRecord read = new GenericDatumReader<GenericRecord>(coder.readSchema(ours))
                .read(null, DecoderFactory.get().binaryDecoder(ours, null));
        assertThat(read).hasToString(json("{'id': -5, 'page': '/é'}"));

        Schema schema = new Schema.Parser()
                .parse(json("{'type':'record','name':'V','fields':["
                        + "{'name':'PAGE','type':'string'},{'name':'id','type':'int'}]}"));
        ByteArrayOutputStream theirs = new ByteArrayOutputStream();
        coder.writeSchema(schema, theirs);
        new GenericDatumWriter<GenericRecord>(schema)
                .write(
                        new GenericRecordBuilder(schema)
                                .set("PAGE", "/")
                                .set("id", 3)
                                .build(),
                        EncoderFactory.get().directBinaryEncoder(theirs, null));
        assertThat(format.deserialize(theirs.toByteArray())).isEqualTo(new Visit(3, "/"));
    }
}

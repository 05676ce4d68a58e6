package dev.braid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nested columns in files and dumps, and the rows that a script itself inserts. */
@Tag("long")
class ScriptInputsTest {
    @TempDir
    Path folder;

    @Test
    void aNestedColumnReadsTheSameFromJsonAndFromACell() throws IOException {
        write("a.jsonl", "{'id':1,'lines':[{'SKU':'x','price':1.5}],'tags':{'b':2,'a':null}}");
        write("b.csv", "id,lines,tags\n1,'[{''SKU'':''x'',''price'':1.5}]','{''b'':2,''a'':null}'\n");
        String table = "CREATE TABLE %s (id INT, lines ARRAY<STRUCT<sku VARCHAR, price DECIMAL(4, 2)>>,"
                + " tags MAP<VARCHAR, INT>) WITH (PATH='@%s');";

        assertThat(rows(table.formatted("a", "a.jsonl") + table.formatted("b", "b.csv")
                        + "SELECT * FROM a INTERSECT SELECT * FROM b;"))
                .containsExactly("{'id':1,'lines':[{'sku':'x','price':1.50}],'tags':{'a':null,'b':2}}");
        run("CREATE TABLE b (id INT) WITH (PATH='@b.csv', FORMAT='JSON'); SELECT * FROM b;")
                .refused(1, "is delimited, and not JSON");
        run("CREATE TABLE a (id INT) WITH (PATH='@a.jsonl', FORMAT='DELIMITED'); SELECT * FROM a;")
                .refused(1, "is JSON, and not delimited");
    }

    @Test
    void debeziumsArraysStructsAndJsonColumnsAreNested() throws IOException {
        write(
                "dump",
                "{'topic':'t','key':{'id':1},'value':{'op':'c','source':{'ts_ms':1},'after':{'id':1,"
                        + "'prices':['B88=',null],'times':[1500000],"
                        + "'spot':{'x':1.5,'y':2},'doc':'{\\'n\\':[1]}','list':'[1.5]'}}}");

        assertThat(rows("""
                CREATE TABLE t (id INT PRIMARY KEY, prices ARRAY<DECIMAL(9, 2)>, times ARRAY<TIME(6)>,
                  spot STRUCT<x DOUBLE>, doc STRUCT<n ARRAY<INT>>, list ARRAY<DECIMAL(3, 1)>)
                  WITH (PATH='@dump', FORMAT='DEBEZIUM');
                SELECT * FROM t;
                """))
                .containsExactly("{'id':1,'prices':[19.99,null],'times':['00:00:01.5'],"
                        + "'spot':{'x':1.5},'doc':{'n':[1]},'list':[1.5]}");
    }

    @Test
    void aChangeOfDebeziumsHoldsFromItsTimestampColumn() throws IOException {
        String change =
                "{'topic':'t','key':{'id':1},'value':{'op':'%s','source':{'ts_ms':%d},'after':{'id':1,'since':%d}}}\n";
        write("dump", change.formatted("c", 1, 100) + change.formatted("u", 2, 200));

        assertThat(rows("""
                CREATE TABLE t (id INT PRIMARY KEY, since BIGINT)
                  WITH (PATH='@dump', FORMAT='DEBEZIUM', TIMESTAMP='since');
                CREATE STREAM s (id INT);
                INSERT INTO s (ROWTIME, id) VALUES (50, 1), (150, 1), (250, 1);
                SELECT s.ROWTIME AS t, t.since FROM s JOIN t FOR SYSTEM_TIME AS OF s.ROWTIME ON s.id = t.id;
                """)).containsExactlyInAnyOrder("{'t':150,'since':100}", "{'t':250,'since':200}");
    }

    @Test
    void aScriptMayHoldItsOwnRows() throws IOException {
        assertThat(rows("""
                CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR NOT NULL, home STRUCT<city VARCHAR>);
                CREATE STREAM visits (id INT, pages ARRAY<VARCHAR>);
                INSERT INTO people VALUES (1, 'Ann', NULL), (-2, 'Bo', STRUCT(city := 'Oslo'));
                SELECT v.ROWTIME AS t, p.name, p.home, v.pages FROM visits v JOIN people p ON v.id = p.id;
                INSERT INTO people (name, id) VALUES (UCASE('ann'), 1);
                INSERT INTO visits (ROWTIME, id, pages) VALUES (5, 1, ARRAY['a', 'b']), (6, -2, NULL), (7, 3, NULL);
                """))
                .containsExactlyInAnyOrder(
                        "{'t':5,'name':'ANN','home':null,'pages':['a','b']}",
                        "{'t':6,'name':'Bo','home':{'city':'Oslo'},'pages':null}");
    }

    @Test
    void theLastCreatedStreamIsPrintedWithWhatIsInserted() throws IOException {
        write("a.csv", "id\n1\n");
        assertThat(rows("""
                CREATE STREAM a (id INT) WITH (PATH='@a.csv');
                CREATE STREAM twice AS SELECT id FROM a;
                INSERT INTO twice SELECT id + 1 FROM a;
                """)).containsExactlyInAnyOrder("{'id':1}", "{'id':2}");
    }

    /** The view takes several steps to load, and the row that is looked up comes last. */
    @Test
    void aLookupWaitsForAWholeViewAndFindsNaN() throws IOException {
        write("edits.csv", "k,tier\n" + "1.5,iron\n".repeat(25_000) + "NaN,gold\n");
        write("buys.csv", "k,item\nNaN,pen\n");
        assertThat(rows("""
                CREATE STREAM edits (k DOUBLE, tier VARCHAR) WITH (PATH='@edits.csv');
                CREATE STREAM buys (k DOUBLE, item VARCHAR) WITH (PATH='@buys.csv');
                CREATE TABLE tiers AS SELECT k, LATEST_BY_OFFSET(tier) AS tier FROM edits GROUP BY k;
                SELECT item, tier FROM buys b LEFT JOIN tiers t ON b.k = t.k;
                """)).containsExactly("{'item':'pen','tier':'gold'}");
    }

    private void write(String name, String contents) throws IOException {
        Files.writeString(folder.resolve(name), contents.replace('\'', '"'));
    }

    private List<String> rows(String script) throws IOException {
        return run(script).succeeded().out().replace('"', '\'').lines().toList();
    }

    private Outcome run(String script) throws IOException {
        Files.writeString(folder.resolve("q.sql"), script.replace("@", folder + "/"));
        return Outcome.of(folder, "sql @q.sql");
    }
}

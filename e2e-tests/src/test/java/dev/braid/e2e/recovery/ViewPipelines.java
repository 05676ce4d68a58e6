package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.CHILDREN;
import static dev.braid.e2e.recovery.Entry.PARENTS;

import dev.braid.common.OperatorIds;
import dev.braid.table.Change;
import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.SqlScript;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The operators of views. They come from SQL, so that a stored savepoint also holds a script's uids in place. */
final class ViewPipelines {
    private static final String SCRIPT = """
            CREATE TABLE children (id INT, k VARCHAR, parent VARCHAR);
            CREATE TABLE parents (id INT, k VARCHAR, parent VARCHAR);
            CREATE TABLE families AS
              SELECT c.parent, SUM(c.id) AS total, MIN(c.id) AS eldest, COUNT(p.id) AS known
              FROM children c LEFT JOIN parents p ON c.parent = p.k GROUP BY c.parent;
            CREATE TABLE latest AS SELECT id FROM parents ORDER BY id DESC LIMIT 5;
            CREATE TABLE referred AS SELECT DISTINCT parent FROM parents;
            """;

    private ViewPipelines() {}

    static List<Pipeline> all() {
        return List.of(new Pipeline("views", ViewPipelines::build, Pipeline.counted("views", ViewPipelines::oracle)));
    }

    private static DataStream<Transcript.Line> build(Pipeline.Inputs in) {
        SqlJob job =
                SqlScript.parse(SCRIPT).in(in.get(0).getExecutionEnvironment()).stepSize(40);
        job.supply("children", table(in, CHILDREN, job)).supply("parents", table(in, PARENTS, job));
        ZStream<SqlRow> latest =
                job.view("latest").differentiate(in.uid() + "-differences").integrate(in.uid() + "-sums");
        return OperatorIds.stateless(job.view("families")
                .union(latest)
                .union(job.view("referred"))
                .inStepOrder(in.uid() + "-order")
                .map(change -> new Transcript.Line("views " + change.row(), null, change.weight()), Pipeline.LINE));
    }

    private static ZStream<SqlRow> table(Pipeline.Inputs in, int input, SqlJob job) {
        DataStream<Change<String, SqlRow>> changes = OperatorIds.stateless(in.get(input)
                        .map(
                                entry -> entry.ref() == null
                                        ? Change.delete(entry.key())
                                        : Change.upsert(entry.key(), SqlRow.of(entry.id(), entry.key(), entry.ref())),
                                Change.type(Types.STRING, SqlRow.TYPE)))
                .setParallelism(1);
        return ZStream.fromChanges(job.clock().stamp(changes)).uid(in.uid() + "-input-" + input);
    }

    private static Stream<String> oracle(List<Entry> all) {
        Map<String, Entry> parents = Entry.fold(all, PARENTS);
        List<Object> rows = new ArrayList<>();
        TablePipelines.childrenByRef(all).forEach((parent, children) -> {
            IntSummaryStatistics ids = children.stream().mapToInt(Entry::id).summaryStatistics();
            rows.add(List.of(parent, ids.getSum(), ids.getMin(), parents.containsKey(parent) ? ids.getCount() : 0));
        });
        parents.values().stream()
                .map(Entry::id)
                .sorted(Comparator.reverseOrder())
                .limit(5)
                .forEach(id -> rows.add(List.of(id)));
        parents.values().stream().map(Entry::ref).distinct().forEach(ref -> rows.add(List.of(ref)));
        return rows.stream().map(Object::toString);
    }
}

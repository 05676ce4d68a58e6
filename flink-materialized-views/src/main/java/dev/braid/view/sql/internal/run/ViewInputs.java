package dev.braid.view.sql.internal.run;

import dev.braid.view.ZStream;
import dev.braid.view.spi.Fills;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Follows each input of one view to the first operator that keeps something of it, or else to the view's result. A fill
 * starts at an operator with state, so before that, whatever cannot be had again must be refused to a new reader.
 */
final class ViewInputs {
    private final Relation view;
    private final RestoredJob restored;
    private final Function<Relation, Readers> readers;
    private final Map<String, Scanned> scans = new LinkedHashMap<>();
    private final Set<String> ofStreams = new TreeSet<>();
    private final Set<String> ofConstants = new TreeSet<>();

    /** The inputs that reach a node's output through no operator that keeps them. Tables and views go by their ids. */
    record Unkept(Set<String> scans, boolean streams, boolean constants) {}

    private record Scanned(Relation relation, ZStream<SqlRow> rows) {}

    ViewInputs(Relation view, RestoredJob restored, Function<Relation, Readers> readers) {
        this.view = view;
        this.restored = restored;
        this.readers = readers;
    }

    Unkept scan(Relation relation, ZStream<SqlRow> rows) {
        scans.put(relation.id(), new Scanned(relation, rows));
        return new Unkept(Set.of(relation.id()), false, false);
    }

    Unkept constant() {
        ofConstants.add(view.uid("unit"));
        return new Unkept(Set.of(), false, true);
    }

    /** An operator without inputs in steps reads streams. */
    Unkept operator(String uid, List<Unkept> inputs, boolean keeps) {
        Set<String> read = new HashSet<>();
        inputs.forEach(input -> read.addAll(input.scans));
        Unkept all = new Unkept(
                read,
                inputs.isEmpty() || inputs.stream().anyMatch(Unkept::streams),
                inputs.stream().anyMatch(Unkept::constants));
        if (!keeps) {
            return all;
        }
        keep(uid, all);
        return new Unkept(Set.of(), false, false);
    }

    void finish(Unkept result, StreamExecutionEnvironment env) {
        String id = view.uid("reader");
        keep(id, result);
        scans.forEach((name, scan) -> {
            // After a job without exits, an exit takes itself for old unless it is told otherwise.
            boolean noticed = restored.isKnown() ? restored.lacks(view) : !result.scans.contains(name);
            readers.apply(scan.relation).addOwner(id, view.name(), noticed && Fills.canFill(scan.rows));
        });
        String changed = view.name() + " is new or has changed since the checkpoint, and one part of its query has ";
        String remedy = ". Give it a new name, or start the job afresh";
        Fills.keepTogether(env, "streams", ofStreams, changed + "seen events that another has missed" + remedy);
        Fills.keepTogether(env, "constants", ofConstants, changed + "had its constant rows already" + remedy);
    }

    private void keep(String uid, Unkept inputs) {
        scans.forEach((name, scan) -> {
            if (inputs.scans.contains(name) && !Fills.isHeld(scan.rows)) {
                readers.apply(scan.relation).addUnfillable(uid, view.name());
            }
        });
        if (inputs.streams) {
            ofStreams.add(uid);
        }
        if (inputs.constants) {
            ofConstants.add(uid);
        }
    }
}

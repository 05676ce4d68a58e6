package dev.braid.engine.takeover;

import dev.braid.engine.operator.BraidOperatorFactory;
import dev.braid.engine.state.StateSignature;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.jspecify.annotations.Nullable;

/**
 * Finds each of a job's operators in a savepoint. Flink derives the id of an operator without a uid from those before
 * it, so a join that gains a uid changes the id of all that follow. An operator is therefore sought by its id, then by
 * the id that its place gave it, and last by a name that only it has.
 */
final class OperatorMatching {
    private final Map<String, OperatorState> unclaimed = new LinkedHashMap<>();
    private final List<Successor> successors = new ArrayList<>();

    /** An operator of the new job. */
    static final class Successor {
        final int node;
        final String name;
        final OperatorID id;
        final @Nullable String uid;

        /** Null unless it is one of Braid's. */
        final @Nullable StateSignature signature;

        /** Null if the savepoint has nothing for it. */
        @Nullable
        OperatorState stored;

        private Successor(StreamNode node, byte[] id) {
            this.node = node.getId();
            this.name = node.getOperatorName();
            this.id = new OperatorID(id);
            this.uid = node.getTransformationUID();
            this.signature =
                    node.getOperatorFactory() instanceof BraidOperatorFactory<?> braid ? braid.signature() : null;
        }

        /** The name that it would have had in the stock job. */
        private String formerName() {
            StockOperator replaced = signature == null ? null : StockOperator.replacedBy(signature);
            return replaced == null ? name : replaced.defaultName;
        }
    }

    /** It takes uids off the graph, which must not be run afterwards. */
    OperatorMatching(StreamGraph job, Collection<OperatorState> stored) {
        stored.forEach(operator -> unclaimed.put(operator.getOperatorID().toHexString(), operator));
        Map<Integer, byte[]> ids = new StreamGraphHasherV2().traverseStreamGraphAndGenerateHashes(job);
        ids.forEach((node, id) -> successors.add(new Successor(job.getStreamNode(node), id)));
        successors.sort(Comparator.comparingInt(each -> each.node));
        matchById(job);
        matchByPlace(job);
        matchByName();
    }

    List<Successor> successors() {
        return successors;
    }

    Collection<OperatorState> unclaimed() {
        return unclaimed.values();
    }

    private void matchById(StreamGraph job) {
        for (Successor each : successors) {
            String hash = job.getStreamNode(each.node).getUserHash();
            if (hash != null) {
                each.stored = unclaimed.remove(hash.toLowerCase(Locale.ROOT));
            }
            if (each.stored == null) {
                each.stored = unclaimed.remove(each.id.toHexString());
            }
        }
    }

    private void matchByPlace(StreamGraph job) {
        for (Successor each : successors) {
            if (each.stored == null || !each.stored.getOperatorID().equals(each.id)) {
                job.setTransformationUID(each.node, null);
            }
        }
        new StreamGraphHasherV2().traverseStreamGraphAndGenerateHashes(job).forEach((node, formerId) -> {
            String id = new OperatorID(formerId).toHexString();
            OperatorState there = unclaimed.get(id);
            for (Successor each : waiting(successor -> successor.node == node)) {
                // The name tells an operator from another that has been put in its place. Flink 1 stored none.
                if (there != null
                        && (each.signature != null
                                || OperatorStates.name(there).orElse(each.name).equals(each.name))) {
                    each.stored = unclaimed.remove(id);
                }
            }
        });
    }

    private void matchByName() {
        for (Successor each : waiting(any -> true)) {
            String name = each.formerName();
            List<OperatorState> named = unclaimed.values().stream()
                    .filter(operator -> OperatorStates.uid(operator).isEmpty()
                            && name.equals(OperatorStates.name(operator).orElse(null)))
                    .toList();
            if (named.size() == 1
                    && waiting(other -> other.formerName().equals(name)).size() == 1) {
                each.stored = unclaimed.remove(named.get(0).getOperatorID().toHexString());
            }
        }
    }

    private List<Successor> waiting(Predicate<Successor> condition) {
        return successors.stream()
                .filter(each -> each.stored == null && condition.test(each))
                .toList();
    }
}

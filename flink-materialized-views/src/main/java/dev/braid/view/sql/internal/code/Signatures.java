package dev.braid.view.sql.internal.code;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexVisitorImpl;
import org.jspecify.annotations.Nullable;

/** The text of a program that its operator's uid digests. */
final class Signatures {
    /** For each query that is being planned, the twins that each of its texts first stood for. */
    private static final LoadingCache<RexBuilder, Map<String, String>> MEANINGS =
            CacheBuilder.newBuilder().weakKeys().build(CacheLoader.from(query -> new HashMap<>()));

    private Signatures() {}

    /**
     * A {@link Twin} prints as its original does. Two programs of one query that differ only so must not share a uid.
     */
    static String of(RexBuilder query, List<RexNode> conditions, List<RexNode> outputs) {
        String text = conditions + " -> "
                + outputs.stream()
                        .map(output -> output + " " + SqlTypes.held(output.getType()))
                        .toList();
        StringBuilder twins = new StringBuilder();
        RexVisitorImpl<@Nullable Void> finder = new RexVisitorImpl<>(true) {
            private int calls;

            @Override
            public @Nullable Void visitCall(RexCall call) {
                calls++;
                if (call.getOperator() instanceof Twin twin) {
                    twins.append(' ').append(calls).append(twin.meaning());
                }
                return super.visitCall(call);
            }
        };
        finder.visitEach(conditions);
        finder.visitEach(outputs);
        String first = MEANINGS.getUnchecked(query).computeIfAbsent(text, added -> twins.toString());
        return first.contentEquals(twins) ? text : text + " with" + twins;
    }
}

package dev.braid.engine.takeover;

import dev.braid.engine.state.StateSignature;
import org.jspecify.annotations.Nullable;

/** The operators of Flink's whose state can be taken over. */
public enum StockOperator {
    /** It does not record which rows have found a partner, so only an inner join can follow it. */
    INTERVAL_JOIN("Interval Join", "interval join", "type INNER, output time (LATER|LEFT|RIGHT)"),
    CO_PROCESS("Co-Keyed-Process", "co-process join", ""),
    SQL_INTERVAL_JOIN("IntervalJoin", "Flink SQL interval join", ".*"),
    SQL_TEMPORAL_JOIN("TemporalJoin", "Flink SQL temporal join", ".*"),
    SQL_REGULAR_JOIN("Join", "Flink SQL regular join", ".*"),
    SQL_NORMALIZE("ChangelogNormalize", "Flink SQL changelog normalize", "");

    final String defaultName;
    private final String successor;
    private final String settingsPattern;

    StockOperator(String defaultName, String successor, String settingsPattern) {
        this.defaultName = defaultName;
        this.successor = successor;
        this.settingsPattern = settingsPattern;
    }

    boolean isOfFlinkSql() {
        return successor.startsWith("Flink SQL ");
    }

    /** The one whose state means the same as state of this signature, if any. */
    static @Nullable StockOperator replacedBy(StateSignature signature) {
        for (StockOperator each : values()) {
            if (each.successor.equals(signature.operator())
                    && signature.fixedSettings().matches(each.settingsPattern)) {
                return each;
            }
        }
        return null;
    }
}

package dev.braid.join;

import dev.braid.join.Scenario.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The oracle: keeps every row for ever, and works out from scratch all that a join should have emitted so far. */
final class NestedLoop {

    /** What one input has been given. */
    static final class Side {
        final List<Event> onTime = new ArrayList<>();
        final List<String> late = new ArrayList<>();
        long watermark = Long.MIN_VALUE;
        boolean idle;
        boolean ended;
    }

    final Side left = new Side();
    final Side right = new Side();
    private final Scenario scenario;
    private long closed = Long.MIN_VALUE;

    NestedLoop(Scenario scenario) {
        this.scenario = scenario;
    }

    long closed() {
        return closed;
    }

    void row(Side side, Event row) {
        setIdle(side, false);
        if (row.time <= closed) {
            side.late.add(row + "@" + row.time);
        } else {
            side.onTime.add(row);
        }
    }

    void watermark(Side side, long watermark) {
        setIdle(side, false);
        side.watermark = Math.max(side.watermark, watermark);
        advance();
    }

    void setIdle(Side side, boolean idle) {
        side.idle = idle;
        advance();
    }

    void end(Side side) {
        setIdle(side, false);
        side.ended = true;
        advance();
    }

    void restore() {
        for (Side side : List.of(left, right)) {
            side.watermark = Long.MIN_VALUE;
            side.idle = false;
        }
    }

    private void advance() {
        long least = Stream.of(left, right)
                .filter(side -> !side.idle && !side.ended)
                .mapToLong(side -> side.watermark)
                .min()
                .orElse(Long.MIN_VALUE);
        if (left.ended && right.ended) {
            closed = Long.MAX_VALUE;
        } else if (least != Long.MIN_VALUE) {
            closed = Math.max(closed, least - scenario.grace() - 1);
        }
    }

    /** Each result as "value@timestamp", sorted. */
    List<String> results() {
        Type type = scenario.type();
        List<String> results = new ArrayList<>();
        for (Event row : left.onTime) {
            List<Event> partners = having(right, other -> match(row, other));
            long lastPartner = scenario.shape().lastPartnerOfLeft(row.time);
            boolean unmatched = partners.isEmpty() && (row.key == null || lastPartner <= closed);
            if (type == Type.SEMI || type == Type.ANTI) {
                if (type == Type.SEMI ? !partners.isEmpty() : unmatched) {
                    results.add(row + "@" + loneTime(row, lastPartner));
                }
                continue;
            }
            partners.forEach(partner -> results.add(Event.pair(row, partner) + "@" + pairTime(row, partner)));
            if (unmatched && (type == Type.LEFT || type == Type.FULL)) {
                results.add(Event.pair(row, null) + "@" + loneTime(row, lastPartner));
            }
        }
        for (Event row : type == Type.RIGHT || type == Type.FULL ? right.onTime : List.<Event>of()) {
            long lastPartner = scenario.shape().lastPartnerOfRight(row.time);
            if (having(left, other -> match(other, row)).isEmpty() && (row.key == null || lastPartner <= closed)) {
                results.add(Event.pair(null, row) + "@" + loneTime(row, lastPartner));
            }
        }
        results.sort(null);
        return results;
    }

    private static List<Event> having(Side side, Predicate<Event> condition) {
        return side.onTime.stream().filter(condition).toList();
    }

    private boolean match(Event leftRow, Event rightRow) {
        return leftRow.key != null
                && leftRow.key.equals(rightRow.key)
                && scenario.shape().pairs(leftRow.time, rightRow.time)
                && (!scenario.filtered() || Event.suit(leftRow, rightRow));
    }

    private long pairTime(Event leftRow, Event rightRow) {
        return switch (scenario.outputTime()) {
            case LEFT -> leftRow.time;
            case RIGHT -> rightRow.time;
            case LATER, DEADLINE -> Math.max(leftRow.time, rightRow.time);
        };
    }

    private long loneTime(Event row, long lastPartner) {
        return scenario.outputTime() == OutputTime.DEADLINE ? Math.max(row.time, lastPartner) : row.time;
    }
}

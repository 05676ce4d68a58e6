package dev.braid.connect.kafka.internal;

import dev.braid.common.Times;
import dev.braid.connect.kafka.internal.TimedSplit.History;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitState;
import org.jspecify.annotations.Nullable;

/** A partition being read, and the rules of its watermark. Its offset counts emitted records, not fetched ones. */
final class Partition extends KafkaPartitionSplitState {
    /** Rows that are read within this of their time keep up with the clock. */
    private static final long LIVE_MILLIS = 60_000;

    /** A time that holds once an offset is reached. */
    private record Mark(long offset, long time) {}

    final String topicId;
    private final Pace pace;
    private boolean loaded;
    private long readThrough;
    private long lag;
    private long order;
    private boolean gap;

    /** What the rows and the clock allow. It is sent once the broker has confirmed it. */
    private long watermark;

    private long confirmed = Times.START;
    private long sent = Times.START;
    private @Nullable Mark unconfirmed;
    private @Nullable Mark unreached;
    private boolean caughtUpOnce;
    private long backlogEnd = Times.START;

    private long newest = Times.START;
    private boolean newestMoved;
    private long aheadOfClock = Times.START;

    private boolean idle;
    private long wakingUntil = Times.START;

    /** The silence starts with the reader, and again with each row that has a time. */
    private boolean heard = true;

    private long silentSince;

    /** The last position that the decoder was told of. */
    long reported = -1;

    Partition(KafkaPartitionSplit split, Pace pace, long now) {
        super(split);
        TimedSplit stored = TimedSplit.of(split);
        this.pace = pace;
        // Only a row with an impossible time can have put a watermark there.
        long limit = Times.plus(now, pace.stopsAtClock() ? 0 : pace.maxAhead());
        this.watermark = stored.watermark > limit ? Times.START : stored.watermark;
        this.loaded = stored.loaded;
        this.topicId = stored.history.topicId();
        this.readThrough = stored.history.readThrough();
        this.lag = stored.history.lag();
        this.order = stored.history.order();
        this.gap = stored.history.gap();
    }

    boolean isLoading() {
        return pace.loadFirst() && !loaded;
    }

    boolean isIdle() {
        return idle;
    }

    boolean isWaking(long now) {
        return now < wakingUntil;
    }

    boolean hasCaughtUp() {
        return caughtUpOnce;
    }

    boolean hasPassedGap() {
        return gap;
    }

    long sent() {
        return sent;
    }

    long silentSince() {
        return silentSince;
    }

    long readThrough() {
        return readThrough;
    }

    /** The greatest time among the rows of this run that have moved the watermark. */
    long newest() {
        return newest;
    }

    /** Never falls, and so orders a key's records within the partition as their offsets do. */
    long order() {
        return order;
    }

    /** Where a row stands whose own time is not believed: after the rows before it, and not late. */
    long present(long otherwise) {
        // A restore knows the newest row's time only from the watermark, which trails it by the disorder.
        return watermark > Times.LOADED
                ? Math.max(newest, Times.plus(watermark, Times.plus(pace.disorder(), 1)))
                : otherwise;
    }

    /** Goes to an offset, and notes whether there were offsets without records on the way. */
    void skipTo(long offset) {
        gap |= getCurrentOffset() >= 0 && offset > getCurrentOffset();
        setCurrentOffset(offset);
    }

    void onRecord(long offset, long timestamp, long now) {
        skipTo(offset);
        if (timestamp <= Times.plus(now, LIVE_MILLIS)) {
            order = Math.max(order, timestamp);
        }
    }

    /**
     * A row that is ahead of the clock counts only once the partition has been read up, and then as if it were stamped
     * with the clock. So neither a backlog nor the rows of producers whose clocks are right are late for it.
     */
    void onRow(long time, long now) {
        if (time == Times.START) {
            return;
        }
        heard = true;
        if (time > now && pace.stopsAtClock()) {
            aheadOfClock = Math.max(aheadOfClock, time);
        } else {
            believe(time);
        }
    }

    /** As in Flink's own strategies, a later row may have the very time that the disorder allows. */
    private void believe(long time) {
        if (time > newest) {
            // No row's time may pass for the end of the input.
            newest = Math.min(time, Times.END - 1);
            newestMoved = true;
            watermark = Math.max(watermark, Times.minus(newest, Times.plus(pace.disorder(), 1)));
        }
    }

    /**
     * Keeps the watermark where it is for a moment. Partitions and inputs that get rows at the same time then all count
     * again before any of them moves time.
     */
    void wake(long now) {
        idle = false;
        wakingUntil = now + pace.wakingFor();
    }

    /** Flink leaves out a subtask that has been idle until its watermark has reached that of the others. */
    void rejoin(long othersWatermark) {
        confirmed = Math.max(confirmed, othersWatermark);
        watermark = Math.max(watermark, othersWatermark);
    }

    /**
     * Sends what has changed.
     *
     * @param firstEnd where the partition ended at the job's first start
     * @param mayMove false while rows may be on their way that no partition being read shows
     */
    void advance(long firstEnd, TopicSurvey survey, boolean mayMove, long now, WatermarkOutput out) {
        long end = survey.ends().getOrDefault(getTopicPartition(), Long.MAX_VALUE);
        boolean caughtUp = getCurrentOffset() >= end;
        if (idle && (heard || !caughtUp)) {
            wake(now);
            out.markActive();
        }
        if (heard) {
            heard = false;
            silentSince = now;
        }
        noteProgress(new Mark(end, survey.askedAt()), now);
        // A topic that was made anew may never reach the end that the old one had.
        loaded |= getCurrentOffset() >= firstEnd || (caughtUp && end < firstEnd);
        if (isCatchingUp(survey) || isLoading()) {
            return;
        }
        boolean moves = mayMove && !isWaking(now);
        boolean quiet = moves && caughtUp && !pace.bounded() && survey.askedAt() - silentSince >= pace.silentFor();
        boolean goesIdle = quiet && !idle && idlesWhenQuiet();
        if (pace.loadFirst() || goesIdle) {
            watermark = Math.max(watermark, Times.LOADED);
        }
        if (quiet && followsClock()) {
            long behind = pace.silence() == Pace.Silence.FOLLOW_CLOCK ? 0 : lag;
            watermark = Math.max(watermark, Times.minus(survey.askedAt() - behind, pace.behindClock()));
        }
        if (moves) {
            confirm(pace.bounded() || quiet ? Long.MAX_VALUE : end);
        }
        if (confirmed > sent) {
            sent = confirmed;
            out.emitWatermark(new Watermark(sent));
        }
        if (goesIdle) {
            idle = true;
            out.markIdle();
        }
    }

    /** An open transaction is no part of the backlog, so it does not hold a restored job's facts. */
    private boolean isCatchingUp(TopicSurvey survey) {
        TopicSurvey.Details details = survey.details();
        if (backlogEnd == Times.START && details != null && pace.announcesCatchUp()) {
            backlogEnd = details.stable().getOrDefault(getTopicPartition(), 0L);
        }
        return getCurrentOffset() < backlogEnd;
    }

    /** A busy partition is seldom at its latest end, so an earlier one is kept until it is reached. */
    private void noteProgress(Mark latest, long now) {
        boolean inBacklog = !caughtUpOnce;
        if (unreached == null || getCurrentOffset() >= latest.offset) {
            unreached = latest;
        }
        if (getCurrentOffset() >= unreached.offset) {
            caughtUpOnce = true;
            readThrough = Math.max(readThrough, unreached.time);
            believe(Math.min(aheadOfClock, unreached.time));
            aheadOfClock = Times.START;
            unreached = null;
        }
        // A backlog's rows are old when they are read, which says nothing against what was seen before.
        if (newestMoved && Times.minus(now, newest) <= LIVE_MILLIS) {
            long age = Math.max(0, now - newest);
            lag = (inBacklog && lag != History.NOT_LIVE) ? Math.min(lag, age) : age;
        }
        newestMoved = false;
    }

    /**
     * Records before {@code end} were written when the topic had no partition that is not being read. A later record
     * may have overtaken rows in a new one, so its watermark waits for the next answer.
     */
    private void confirm(long end) {
        if (unconfirmed != null && unconfirmed.offset <= end) {
            confirmed = Math.max(confirmed, unconfirmed.time);
            unconfirmed = null;
        }
        if (getCurrentOffset() <= end) {
            confirmed = watermark;
        } else if (unconfirmed == null) {
            unconfirmed = new Mark(getCurrentOffset(), watermark);
        }
    }

    private boolean followsClock() {
        return pace.silence() == Pace.Silence.FOLLOW_CLOCK
                || (pace.silence() == Pace.Silence.BY_ITS_ROWS && lag != History.NOT_LIVE);
    }

    private boolean idlesWhenQuiet() {
        return pace.silence() == Pace.Silence.GO_IDLE
                || (pace.silence() == Pace.Silence.BY_ITS_ROWS && lag == History.NOT_LIVE);
    }

    @Override
    public TimedSplit toKafkaPartitionSplit() {
        History history = new History(topicId, readThrough, lag, order, gap);
        return new TimedSplit(super.toKafkaPartitionSplit(), watermark, loaded, history);
    }
}

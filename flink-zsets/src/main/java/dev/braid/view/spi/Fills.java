package dev.braid.view.spi;

import dev.braid.view.ZStream;
import dev.braid.view.internal.FillGraph;
import dev.braid.view.internal.FillStamps;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * What a script needs to have its new views filled at a restore. Its view operators do that among themselves: an old
 * one replays its whole result to those that are new, in rows with special timestamps. So a stream of theirs may be
 * read only by operators without state, by other view operators of the script, and through an {@link #exit}.
 */
public final class Fills {
    /** The {@linkplain Exit#reader reader} that stands for all who ask for a view in Java. */
    public static final String IN_JAVA = "view";

    /** The reader that is a view's copy in an embedded server. */
    public static final String SERVED = "served";

    /**
     * One way out of a script.
     *
     * @param version changes when the view does
     * @param reader tells the exits of one view apart
     */
    public record Exit(String view, String version, String reader) implements Serializable {}

    private Fills() {}

    /**
     * A view as plain steps, for one reader. If that is new at a restore, its first step has the whole view.
     *
     * @param surelyNew whether the job that is restored is known to have lacked the reader. It matters only if that
     *     job is from before exits, whose readers are otherwise taken to be old
     */
    public static <T> ZStream<T> exit(ZStream<T> view, Exit exit, String uid, String readerName, boolean surelyNew) {
        return view.through(changes -> FillGraph.of(changes).exit(changes, exit, uid, readerName, surelyNew));
    }

    /** The exits that a stream comes from, in a fixed order. */
    public static List<Exit> exits(DataStream<?> stream) {
        return FillGraph.of(stream).supply(List.of(stream)).exits().stream()
                .sorted(Comparator.comparing(Exit::toString))
                .toList();
    }

    /** Whether all the rows come from a script's operators, each of which fills a new reader or refuses it. */
    public static boolean isHeld(ZStream<?> rows) {
        return !supply(rows).unheld();
    }

    /** Whether a new reader would be given all the rows. */
    public static boolean canFill(ZStream<?> rows) {
        return supply(rows).fills();
    }

    /** Whether some rows come from an operator whose uid starts like this, through no other that keeps them. */
    public static boolean comesFrom(ZStream<?> rows, String uid) {
        return supply(rows).hasHolder(uid);
    }

    /** Refuses a restore at which some of these parts of a script are new, and others are not. */
    public static void keepTogether(StreamExecutionEnvironment env, String group, Set<String> parts, String refusal) {
        FillGraph.of(env).roster().keepTogether(group, parts, refusal);
    }

    /** Refuses a restore from a job that had another value under this key. */
    public static void pin(StreamExecutionEnvironment env, String key, String value, String refusal) {
        FillGraph.of(env).roster().pin(key, value, refusal);
    }

    /**
     * Says whether the job that is restored is known to have had every reader. If it is from before jobs recorded their
     * readers, its tables are otherwise replayed once, for whoever may be new.
     */
    public static void expectNoNewReaders(StreamExecutionEnvironment env, boolean expected) {
        FillGraph.of(env).roster().expectNoNewReaders(expected);
    }

    /** Whether a clock's watermark is a notice, which must be passed on at once and before any other watermark. */
    public static boolean isNotice(long watermark) {
        return FillStamps.isOfFill(watermark);
    }

    private static FillGraph.Supply supply(ZStream<?> rows) {
        return FillGraph.of(rows.stream()).supply(List.of(rows.stream()));
    }
}

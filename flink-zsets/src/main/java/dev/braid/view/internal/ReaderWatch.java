package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.view.spi.Fills;
import dev.braid.view.spi.Lineage;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Remembers who has read some sources and view operators from their start. A reader that joins at a restore would get
 * retractions of rows that it never saw, and miss the rest in silence, so it is refused. State that was stored without
 * this list refuses nobody.
 */
public final class ReaderWatch implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Before a view's name in the stored lists, where its version follows. */
    private static final String VIEW = "view of a script: ";

    private final TreeMap<String, Origin> origins = new TreeMap<>();

    /** The version of each view of a script that the operator's own state is built from. */
    private final TreeMap<String, String> views = new TreeMap<>();

    private final TreeSet<String> newOrigins = new TreeSet<>();
    private final TreeMap<String, TreeSet<String>> sourcesByOutput = new TreeMap<>();
    private @Nullable FillRoster roster;

    /** A source or a view operator, and its readers. They are added while the job is built. */
    public static final class Origin implements Serializable {
        private static final long serialVersionUID = 1L;

        private final String name;
        private final TreeSet<String> readers = new TreeSet<>();

        /** The name is its uid or, for a source that has none, its name in the job. */
        public Origin(String name) {
            this.name = name;
        }

        public String name() {
            return name;
        }

        public void add(String reader) {
            readers.add(reader);
        }
    }

    public void add(Origin origin) {
        origins.put(origin.name, origin);
    }

    void add(Fills.Exit read) {
        views.put(VIEW + read.view(), read.version());
    }

    /** For the watch of a script's clock, with the sources behind one of its outputs. */
    void store(FillRoster readers, OutputTag<?> output, Collection<String> sources) {
        roster = readers;
        sourcesByOutput.put(output.getId(), new TreeSet<>(sources));
    }

    Set<String> sources(OutputTag<?> output) {
        return sourcesByOutput.getOrDefault(output.getId(), new TreeSet<>());
    }

    @Nullable
    FillRoster roster() {
        return roster;
    }

    /** Those that the restored lists lack, if there were any lists. */
    Set<String> newOrigins() {
        return newOrigins;
    }

    void open(OperatorStateStore store, boolean stores) throws Exception {
        open(store, stores, false);
    }

    /**
     * Checks the restored readers. One subtask then stores today's, as lists of an origin's name and its readers.
     *
     * @param fills whether a script's new operators are seen to by a {@link FillingLogic}
     */
    void open(OperatorStateStore store, boolean stores, boolean fills) throws Exception {
        ListState<List<String>> stored =
                store.getListState(new ListStateDescriptor<>("braid.lineage.v1", Types.LIST(Types.STRING)));
        Set<String> earlier = new HashSet<>();
        for (List<String> entry : stored.get()) {
            String name = entry.get(0);
            earlier.add(name);
            Origin origin = origins.get(name);
            if (origin != null) {
                requireKnown(origin, new HashSet<>(entry.subList(1, entry.size())), fills);
            } else if (views.containsKey(name) && !entry.get(1).equals(views.get(name))) {
                throw new JobStoppedException(name.substring(VIEW.length()) + " has changed since the checkpoint, and"
                        + " starts again with all of its rows. Give new uids to the operators that read it in Java");
            }
        }
        if (!earlier.isEmpty()) {
            origins.keySet().stream().filter(name -> !earlier.contains(name)).forEach(newOrigins::add);
        }
        stored.clear();
        if (stores) {
            for (Origin origin : origins.values()) {
                List<String> entry = new ArrayList<>(List.of(origin.name));
                entry.addAll(origin.readers);
                stored.add(entry);
            }
            for (Map.Entry<String, String> view : views.entrySet()) {
                stored.add(List.of(view.getKey(), view.getValue()));
            }
        }
    }

    private static void requireKnown(Origin origin, Set<String> earlier, boolean fills) {
        for (String reader : origin.readers) {
            if (!earlier.contains(reader) && !(fills && Lineage.isOfScript(reader))) {
                throw new JobStoppedException(
                        Lineage.isOfScript(reader)
                                ? Lineage.owner(reader) + " is new or has changed since the checkpoint, so it has"
                                        + " missed the earlier rows of the part of its query that stayed the same."
                                        + " Give it a new name, or start the job afresh"
                                : "\"" + reader + "\" did not read \"" + origin.name + "\" when the checkpoint was"
                                        + " taken, so it has missed the earlier steps. Have it read sources and"
                                        + " operators with new uids, which start from the beginning, or start the job"
                                        + " afresh");
            }
        }
    }
}

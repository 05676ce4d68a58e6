package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.view.spi.Lineage;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;

/** One view operator's part in fills. It grows while the job is built. */
public final class FillPlan implements Serializable {
    private static final long serialVersionUID = 1L;

    /** How an operator's whole result can be had again. */
    public enum Role {
        /** It cannot. */
        NONE,
        /** From its state. */
        HOLDS,
        /** From its inputs, since it keeps nothing and changes nothing. */
        RELAYS,
        /** Its output is no Z-set, and what follows takes any watermark to say that it has loaded. */
        ENDS
    }

    final String uid;
    final Role role;

    /** Whether it follows a script's clock, and so gets {@linkplain FillStamps notices}. */
    final boolean clocked;

    /** Whether a new reader can be given its whole result. */
    final boolean replays;

    /** What a message calls each reader that it feeds through no other operator with state, by the reader's uid. */
    final TreeMap<String, String> readers = new TreeMap<>();

    /** Whether a reader may be new even though the restored state does not say so. */
    boolean mayHaveNewReaders;

    FillPlan(String uid, Role role, boolean clocked, boolean replays) {
        this.uid = uid;
        this.role = role;
        this.clocked = clocked;
        this.replays = replays;
    }

    boolean isOfScript() {
        return Lineage.isOfScript(uid);
    }

    JobStoppedException refusal(Map.Entry<String, String> reader) {
        String view = Lineage.owner(uid);
        return new JobStoppedException(reader.getValue()
                + " is new or has changed since the checkpoint, so it has missed the earlier rows of "
                + (reader.getValue().equalsIgnoreCase(view)
                        ? "the part of its query that stayed the same, which does not keep them. Give it a new name"
                        : view + ", which does not keep them. Give that view a new name, so that it starts again")
                + ", or start the job afresh");
    }
}

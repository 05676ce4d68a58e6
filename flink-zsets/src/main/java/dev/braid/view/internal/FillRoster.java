package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** All the readers that follow a script's clocks, each of which stores them. It grows while the job is built. */
public final class FillRoster implements Serializable {
    private static final long serialVersionUID = 1L;

    final TreeSet<String> names = new TreeSet<>();

    private final ArrayList<Rule> rules = new ArrayList<>();

    /** Whether the builder has seen that the job it restores had every reader. */
    boolean unchanged;

    private interface Rule extends Serializable {
        boolean isBroken(Set<String> earlier);

        String refusal();
    }

    @SuppressWarnings("serial") // The list is immutable.
    private record Together(List<String> names, String refusal) implements Rule {
        @Override
        public boolean isBroken(Set<String> earlier) {
            return !earlier.containsAll(names) && !Collections.disjoint(earlier, names);
        }
    }

    private record Pinned(String prefix, String name, String refusal) implements Rule {
        @Override
        public boolean isBroken(Set<String> earlier) {
            return !earlier.contains(name) && earlier.stream().anyMatch(each -> each.startsWith(prefix));
        }
    }

    /** Says whether the job that is restored had every reader, for state that does not record them. */
    public void expectNoNewReaders(boolean expected) {
        unchanged = expected;
    }

    /** Refuses a restore at which some of these parts of the job are new, and others are not. */
    public void keepTogether(String group, Set<String> parts, String refusal) {
        List<String> all = parts.stream().map(part -> group + " " + part).toList();
        names.addAll(all);
        rules.add(new Together(all, refusal));
    }

    /** Refuses a restore from a job that had another value under this key. */
    public void pin(String key, String value, String refusal) {
        String prefix = key + " = ";
        names.add(prefix + value);
        rules.add(new Pinned(prefix, prefix + value, refusal));
    }

    void check(Set<String> earlier) {
        for (Rule rule : rules) {
            if (rule.isBroken(earlier)) {
                throw new JobStoppedException(rule.refusal());
            }
        }
    }
}

package dev.braid.join;

import dev.braid.common.JobStoppedException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A fact of a {@link MultiEnrichment}, with what each table so far has given it: a row, or the reason why there is
 * none. Neither the fact nor the rows may be changed.
 */
public final class EnrichedFact<F> {
    private static final Answer[] NO_ANSWERS = {};

    private final F fact;
    private final List<Step> steps;
    private final Answer[] answers;

    /** One table's join, by its uid. */
    record Step(String uid, boolean inner) implements Serializable {
        @Override
        public String toString() {
            return (inner ? "inner" : "left") + " \"" + uid + "\"";
        }
    }

    /** Exactly one of the two is null. */
    record Answer(@Nullable Object row, @Nullable Miss miss) {}

    /** Takes ownership of the array, which has an answer for each step. */
    EnrichedFact(F fact, List<Step> steps, Answer[] answers) {
        this.fact = fact;
        this.steps = steps;
        this.answers = answers;
    }

    static <F> EnrichedFact<F> of(F fact) {
        return new EnrichedFact<>(fact, List.of(), NO_ANSWERS);
    }

    /** The fact as it came. */
    public F fact() {
        return fact;
    }

    /**
     * The fact's row of a table. It is null only if the table was added with {@link MultiEnrichment#left} and the fact
     * missed.
     *
     * @throws IllegalArgumentException if the table is not one that the fact has been through
     */
    @SuppressWarnings({"unchecked", "NullAway"}) // An input has its table's type, and says if it can be null.
    public <V extends @Nullable Object> V get(MultiEnrichment.Input<V> table) {
        return (V) answerOf(table).row();
    }

    /**
     * Why the fact has no row of a table, or null if it has one.
     *
     * @throws IllegalArgumentException if the table is not one that the fact has been through
     */
    public @Nullable Miss miss(MultiEnrichment.Input<?> table) {
        return answerOf(table).miss();
    }

    private Answer answerOf(MultiEnrichment.Input<?> table) {
        int index = table.steps.size() - 1;
        if (index < 0
                || index >= answers.length
                || !steps.get(index).uid().equals(table.steps.get(index).uid())) {
            throw new IllegalArgumentException("This fact has been through " + steps + ", and the table that was asked"
                    + " for is not among them. Read only tables that were added earlier to the same MultiEnrichment");
        }
        return answers[index];
    }

    Answer answer(int index) {
        return answers[index];
    }

    EnrichedFact<F> with(MultiEnrichment.Input<?> table, Answer answer) {
        Answer[] longer = Arrays.copyOf(answers, answers.length + 1);
        longer[answers.length] = answer;
        return new EnrichedFact<>(fact, table.steps, longer);
    }

    /** The fact alone, so that a message about it quotes what the user sent. */
    @Override
    public String toString() {
        return fact instanceof byte[] ? JobStoppedException.quote(fact) : String.valueOf(fact);
    }
}
